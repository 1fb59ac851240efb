# Completion for howdah. It reads --help, and so knows the commands of every enabled plugin.

_howdah() {
  local program=${COMP_WORDS[0]} current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
  local typed="${COMP_WORDS[*]:1:COMP_CWORD-1} " commands command candidates=''

  commands=$("$program" --help 2>/dev/null | sed -nE 's/^  ([a-z]+( [a-z]+)?) .*/\1/p')
  while read -r command; do
    if [[ $typed == "$command "* ]]; then break; fi
  done <<<"$commands"

  if ((COMP_CWORD == 1)); then
    candidates=$(cut -d ' ' -f 1 <<<"$commands" | sort -u)
  elif [[ -z $command ]]; then
    candidates=$(awk -v family="$previous" '$1 == family { print $2 }' <<<"$commands")
  elif [[ $current == -* ]]; then
    # shellcheck disable=SC2086 # A command may be two words.
    candidates=$("$program" $command --help | sed -nE 's/^  (-h, )?(--[a-z-]+).*/\2/p')
  else
    case $previous in
      connect) candidates='claude-code claude-desktop cursor vscode codex gemini-cli' ;;
      --role) candidates='owner admin developer viewer' ;;
      --*-env) candidates=$(compgen -e) ;;
      --features | --also) candidates=$("$program" plugins | sed -nE 's/^([a-z0-9_-]+):.*/\1/p') ;;
      call) candidates=$("$program" plugins | sed -nE 's/^  (tools|operator_actions): //p' | tr -d ,) ;;
    esac
  fi
  mapfile -t COMPREPLY < <(compgen -W "$candidates" -- "$current")
}

complete -o default -F _howdah howdah
