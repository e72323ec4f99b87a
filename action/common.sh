# shellcheck shell=bash
# Shared by the Action's steps. They keep to bash 3.2, which is what macOS has.

# Reports an error and exits with Banister's code for "could not check".
fail() {
  local message=${1//%/%25}
  message=${message//$'\r'/%0D}
  echo "::error title=Banister::${message//$'\n'/%0A}"
  exit 2
}
