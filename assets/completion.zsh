#compdef ringside
# Completion for zsh. The options come from the program's own help, so they cannot fall behind.
local -a verbs=(replay report compare record export serve doctor events ctl)
local verb
((CURRENT > 2 && ${verbs[(Ie)$words[2]]})) && verb=$words[2]

if [[ $PREFIX == -* ]]; then
    compadd -- ${(f)"$($words[1] $verb --help | grep -oE -- '^  (-.,)?--[a-z-]+' | grep -oE -- '--.*')"}
elif [[ $words[CURRENT-1] == ctl ]]; then
    compadd -- ${=$($words[1] ctl 2>&1 | sed 's/.*the actions are//; s/,//g')}
elif ((CURRENT == 2)); then
    compadd -a verbs
    _command_names -e
else
    _files
fi
