#!/usr/bin/env bash
# install_test.sh BUILD-FOLDER: the packages hold an installation that a program can build against.
build=$1
root=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=tests/programs/harness.sh
. "$root/tests/programs/harness.sh"
# shellcheck source=tests/programs/consumer/checks.sh
. "$root/tests/programs/consumer/checks.sh"

check quietly cpack --config "$build/CPackConfig.cmake" -G TGZ
mkdir prefix
check tar -xf zlane-*.tar.gz -C prefix --strip-components=1
check decodes prefix/bin/zlane -dc
serves "$work/prefix"

printf '#include <%s>\n' prefix/include/zlane/*.h{pp,} | sed 's|prefix/include/||' >headers.cpp
check c++ -std=c++17 -fno-exceptions -fno-rtti -fsyntax-only -Wall -Wextra -Wpedantic -Werror -Iprefix/include headers.cpp
check c++ -std=c++20 -fsyntax-only -Iprefix/include "$root/tests/programs/released_test.cpp"

check test -f prefix/include/zlane/scans.glsl

# kernels_in CALL: the kernels that a program links if it makes only that call, without their variants, and
# without those that opening a device needs.
kernels_in() {
  echo "#include <zlane/zlane.hpp>
int main() { std::vector<unsigned> words(9); static_cast<void>(zlane::$1(*zlane::Device::open(), words)); }" >one.cpp
  c++ -std=c++20 -Iprefix/include one.cpp prefix/lib/libzlane.a -pthread -ldl -o one &&
    nm -C one | sed -n 's/.* zlane::kernels::\([a-z0-9_]*\)$/\1/p' | grep -vE '^(probe|plan_fill|copy_(bytes|vectors))|[0-9a-f]{32}|dxil|spirv' |
    sed -E 's/(_general|_short)?_(k[12].*|[uf]32|u64|max32|max64)$//' | sort -u | xargs
}
if [[ -e prefix/lib/libzlane.a ]]; then
  check test "$(kernels_in reduce)" = "plan_dispatches reduce_tiles scan_level"
  check test "$(kernels_in sort)" = "count_all_digits count_tile_digits plan_dispatches plan_segments reduce_tiles \
scan_serially scan_tiles scatter_tiles sort_bundles sort_short_rows"
fi

# A program whose strings or vectors are laid out differently must not link, whichever function it calls.
for call in 'Device::open()' 'list_devices()' 'list_frames({})' 'to_status({})'; do
  echo "#include <zlane/zlane.hpp>
int main() { static_cast<void>(zlane::$call); }" >other.cpp
  for setting in GLIBCXX_DEBUG GLIBCXX_USE_CXX11_ABI=0; do
    refuses "needs_zlane_built_with_${setting/=/_}" c++ -std=c++20 "-D_$setting" -Iprefix/include other.cpp -Lprefix/lib -lzlane
  done
done

if command -v dpkg-shlibdeps >/dev/null && command -v file >/dev/null; then
  check quietly cpack --config "$build/CPackConfig.cmake" -G DEB
  check dpkg-deb -x zlane_*.deb deb
  check diff -r deb/usr/include prefix/include
  check decodes deb/usr/bin/zlane -dc
  check grep -q libstdc++ <(dpkg-deb -f zlane_*.deb Depends)
else
  echo "Skipped: the .deb, which needs dpkg-dev and file"
fi

finish
