# Bash completion for zlane.
# shellcheck shell=bash

_zlane() {
  local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
  # Bash splits --flag=value into three words.
  [[ $word != = ]] || word=
  [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}

  local -a kinds
  case $previous in
    --device) kinds=(-W 'auto cpu cuda vulkan webgpu d3d12') ;;
    --seek-table) kinds=(-W 'check trust ignore') ;;
    --output-dir-flat | --output-dir-mirror) kinds=(-d) ;;
    -o | -D | --patch-from | --filelist) kinds=(-f) ;;
    --memory | --threads | --long | --zstd | --range) return ;;
    *)
      if [[ $word == -* ]]; then
        kinds=(-W '--decompress --test --list --stdout --force --keep --rm --recursive --quiet --verbose --patch-from
          --filelist --output-dir-flat --output-dir-mirror --device --list-devices --memory --long --threads --check
          --no-check --sparse --no-sparse --pass-through --no-pass-through --progress --no-progress --zstd --max
          --range --seek-table --self-test --help --version')
      else
        kinds=(-f -X '!*zst*' -o plusdirs)
      fi
      ;;
  esac
  mapfile -t COMPREPLY < <(compgen "${kinds[@]}" -- "$word")
}

complete -o filenames -F _zlane zlane
