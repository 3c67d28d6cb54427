# shellcheck shell=bash
gcc -Os -static -s -Wall -o pause "$RECIPES/images/pause.c"
chroot . /pause -v
