#!/bin/sh
# Installs what the slow tests drive, unless it is on PATH already: Chromium for the pages, and a virtual
# screen and keyboard for `eaif play`.
set -eu
have() {
    for name in "$@"; do
        command -v "$name" > /dev/null && return 0
    done
    return 1
}
missing=
have chromium chromium-browser google-chrome || missing="chromium fonts-dejavu-core fonts-liberation"
have Xvfb || missing="$missing xvfb"
have xdotool || missing="$missing xdotool"
[ -n "$missing" ] || exit 0
if ! have apt-get; then
    echo "Install these, and put them on PATH: $missing" >&2
    exit 1
fi
[ "$(id -u)" = 0 ] && as_root= || as_root=sudo
$as_root apt-get update -qq
# shellcheck disable=SC2086  # it is a list
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $missing
