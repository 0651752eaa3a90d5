#!/usr/bin/env bash
# build.sh WAY SOURCE COMPILER: builds and runs a program that depends on sinter, outside the checkout.
set -euo pipefail
way=$1 source=$2
export CXX=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

if [[ $way == plain ]]; then
  # The command of the manual, and the same without its -std.
  mkdir docs && cp -r "$source/docs/examples" docs && ln -s "$source/include" . && cd docs/examples
  command=$(sed -n 's/^g++ /"$CXX" /p' "$source/docs/getting-started.md")
  [[ $(eval "$command") == '2 1' ]] || exit 1
  refusal=$(eval "${command/c++20/c++17}" 2>&1) && exit 1
  [[ $refusal == *'sinter: this needs C++20'* && ${#refusal} -lt 4000 ]]
  exit
fi

cp "$source/test/consumers/$way/CMakeLists.txt" "$source/test/consumers/main.cpp" .

case $way in
  installed)
    cmake -S "$source" -B sinter-build -G Ninja -DSINTER_TESTS=OFF
    cmake --install sinter-build --prefix prefix
    setting=-DCMAKE_PREFIX_PATH=$work/prefix
    ;;
  subdirectory)
    setting=-DSINTER_SOURCE=$source
    ;;
  fetched)
    # A repository of the files as they are now, committed or not.
    git init --quiet --initial-branch main repository
    cp -r "$source/CMakeLists.txt" "$source/include" repository
    git -C repository add .
    git -C repository -c user.name=test -c user.email= -c commit.gpgsign=false commit --quiet -m Snapshot
    setting=-DSINTER_SOURCE=$work/repository
    ;;
esac

cmake -S . -B build -G Ninja "$setting"
cmake --build build
build/consumer
