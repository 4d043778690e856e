# Compares ringside with what a real machine has.
