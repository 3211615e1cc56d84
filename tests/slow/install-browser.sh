#!/bin/sh
# Installs Chromium for the test of the MLflow UI, unless it is on PATH already.
set -eu
for name in chromium chromium-browser google-chrome; do
    command -v "$name" > /dev/null && exit 0
done
if ! command -v apt-get > /dev/null; then
    echo "Install Chromium, and put it on PATH." >&2
    exit 1
fi
[ "$(id -u)" = 0 ] && as_root= || as_root=sudo
$as_root apt-get update -qq
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium fonts-dejavu-core
