# Bash completion for perf-js. Commands, options and formats are read from its help.
# shellcheck shell=bash

# _perf_js_offer WORDS
_perf_js_offer() {
    mapfile -t COMPREPLY < <(compgen -W "$1" -- "$current")
}

# _perf_js_option_line OPTION: the line of the help that describes it.
_perf_js_option_line() {
    awk -v option="$1" '/^  -/ && ($1 == option || $1 == option "," ||
        index($1, option "=") == 1 || ($1 ~ /,$/ && index($2, option "=") == 1))' <<<"$help"
}

# Where the command that is to be recorded starts, if it has started.
_perf_js_command_index() {
    local i

    for ((i = 2; i < COMP_CWORD; i++)); do
        case ${COMP_WORDS[i]} in
        --) echo $((i + 1)) && return ;;
        -*)
            [[ $(_perf_js_option_line "${COMP_WORDS[i]}") == *=* ]] && ((i++))
            [[ ${COMP_WORDS[i]} == = ]] && ((i++))
            ;;
        *) echo "$i" && return ;;
        esac
    done
    [[ $i -eq $COMP_CWORD && $current != -* ]] && echo "$i"
}

# An empty reply leaves it to bash, which completes file names.
_perf_js() {
    local program=${1/#\~/$HOME} current=${COMP_WORDS[COMP_CWORD]}
    local previous=${COMP_WORDS[COMP_CWORD - 1]} command=${COMP_WORDS[1]} help index
    COMPREPLY=()

    if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
        help=$("$program" --help 2>/dev/null)
        _perf_js_offer "$(sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p' <<<"$help") --help --version"
        return
    fi

    # Bash splits --format=json into three words.
    [[ $current == = ]] && current=
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
    help=$("$program" help "$command" 2>/dev/null)

    if [[ $command == record ]] && index=$(_perf_js_command_index); then
        ((index < COMP_CWORD)) || mapfile -t COMPREPLY < <(compgen -c -- "$current")
    elif [[ $previous == --format || $previous == --sampler ]]; then
        # Such a description is a list: "text (default), json or folded".
        _perf_js_offer "$(_perf_js_option_line "$previous" |
            sed -E 's/^  [^ ]+ +//; s/ \(default\)| for .*|;.*//g; s/,| or / /g')"
    elif [[ $current == -* ]]; then
        _perf_js_offer "$(sed -nE 's/^  (-., )?(--[a-z-]+).*/\2/p' <<<"$help")"
    fi
}

complete -o default -F _perf_js perf-js
