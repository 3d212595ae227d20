#!/usr/bin/env bash
# portability_test.sh ZLANE: a driver that the loader hides unless it is asked, as it does MoltenVK.
zlane=$1
root=$(cd "$(dirname "$0")/../.." && pwd)
if [[ ! -f ${VK_DRIVER_FILES:-} ]]; then
  echo "Skipped: VK_DRIVER_FILES does not name one driver's manifest"
  exit 77
fi
# shellcheck source=tests/programs/harness.sh
. "$root/tests/programs/harness.sh"

# A library's path that has a slash, and does not start with one, is relative to its manifest.
sed -E -e 's/("file_format_version": *)"[^"]*"/\1"1.0.1"/' -e 's/"library_path"/"is_portability_driver": true, &/' \
  -e "s|(\"library_path\": *\")([^/\"][^\"]*/)|\1$(dirname "$VK_DRIVER_FILES")/\2|" "$VK_DRIVER_FILES" >driver.json
check grep -q is_portability_driver driver.json
usual=$("$zlane" --list-devices | grep '^vulkan')
check grep -q '^vulkan:0' <<<"$usual"
export VK_DRIVER_FILES=$work/driver.json VK_ICD_FILENAMES=$work/driver.json
check test "$("$zlane" --list-devices | grep '^vulkan')" = "$usual"

finish
