#!/bin/bash
# Adds ringside's keys to GNOME's custom shortcuts, and keeps those that are there.
set -euo pipefail
schema=org.gnome.settings-daemon.plugins.media-keys
declare -A actions=(
    [h]=toggle [v]=preset [p]=toggle-freeze [s]=screenshot [d]=dump [i]=inspect [e]=profile [k]=keys
    [b]='bench toggle'
    [1]='toggle frames' [2]='toggle modes' [3]='toggle domains' [4]='toggle engines'
    [5]='toggle counters' [6]='toggle profile' [7]='toggle health' [8]='toggle system'
)
list=$(gsettings get "$schema" custom-keybindings | sed 's/^@as //; s/^\[//; s/\]$//')
for key in "${!actions[@]}"; do
    path=/org/gnome/settings-daemon/plugins/media-keys/custom-keybindings/ringside-$key/
    gsettings set "$schema.custom-keybinding:$path" name "ringside ${actions[$key]}"
    gsettings set "$schema.custom-keybinding:$path" command "ringside ctl ${actions[$key]}"
    gsettings set "$schema.custom-keybinding:$path" binding "<Control><Alt>$key"
    [[ $list == *"'$path'"* ]] || list+="${list:+, }'$path'"
done
gsettings set "$schema" custom-keybindings "[$list]"
