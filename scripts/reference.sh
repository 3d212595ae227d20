#!/usr/bin/env bash
# Makes the C++ and C reference from the public headers, as build/reference/html/index.html.
set -euo pipefail
cd "$(dirname "$0")/.."
. scripts/setup.sh
install_packages doxygen

mkdir -p build/reference
doxygen - <<'SETTINGS'
PROJECT_NAME = zlane
INPUT = include/zlane
RECURSIVE = YES
FILE_PATTERNS = *.h *.hpp
OUTPUT_DIRECTORY = build/reference
STRIP_FROM_PATH = include
STRIP_FROM_INC_PATH = include
EXTRACT_ALL = YES
SORT_MEMBER_DOCS = NO
EXCLUDE_SYMBOLS = zlane::arrays zlane::detail zlane::loading zlane::seeking zlane::zstd
MACRO_EXPANSION = YES
EXPAND_ONLY_PREDEF = YES
PREDEFINED = ZLANE_ABI= ZLANE_API= ZLANE_C_API=
GENERATE_LATEX = NO
HAVE_DOT = NO
QUIET = YES
WARN_AS_ERROR = FAIL_ON_WARNINGS
SETTINGS
say "The reference starts at build/reference/html/index.html"
