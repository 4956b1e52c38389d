# shellcheck shell=bash
# Completion for patan and tracerec, on top of bash-completion. The options, and what each takes, are read from --help.

# Prints "OPTION VALUE" for each spelling of each option, with the value as the help names it, if there is one.
_patan_options() {
    LC_ALL=C "${1/#\~\//$HOME/}" --help 2>/dev/null |
        sed -nE 's/^  ((-.), )?(--[a-z-]+)(=([^ ]+))?.*/\3 \5\n\2 \5/p' | grep '^-'
}

# Fails if the option takes no value.
_patan_value_of() {
    awk -v option="$2" '$1 == option && $2 { print $2; found = 1 } END { exit !found }' <<<"$1"
}

_patan_complete_option() {
    mapfile -t COMPREPLY < <(compgen -W "$(awk '/^--/ { print $1 ($2 ? "=" : "") }' <<<"$1")" -- "$2")
    [[ ${COMPREPLY-} != *= ]] || compopt -o nospace
}

_patan_complete_value() {
    case $1 in
    DIR) _filedir -d ;;
    FILE) _filedir ;;
    NAME.otf2)
        # An archive that is not finished has its journals, but no anchor yet.
        _filedir otf2
        COMPREPLY=("${COMPREPLY[@]/%.journal/.otf2}")
        ;;
    *.*) _filedir "${1##*.}" ;;
    esac
}

_patan() {
    # shellcheck disable=SC2034 # _init_completion sets them all.
    local cur prev words cword split options value
    _init_completion -s || return
    options=$(_patan_options "$1")
    if value=$(_patan_value_of "$options" "$prev"); then
        _patan_complete_value "$value"
    elif [[ $cur == -* ]]; then
        _patan_complete_option "$options" "$cur"
    else
        _filedir '@(otf2|json|json.gz)'
    fi
}

# After tracerec's own options comes a command, which is completed as if it stood alone.
_tracerec() {
    # shellcheck disable=SC2034
    local cur prev words cword split options value first
    _init_completion -s || return
    options=$(_patan_options "$1")
    # Bash splits COMP_WORDS at "=" and ":" too, so the words of the line are counted by the spaces between them.
    local rest=${COMP_LINE#*"${COMP_WORDS[0]}"} option=
    for ((first = 1; first <= COMP_CWORD; first++)); do
        local word=${COMP_WORDS[first]} gap=${rest%%[![:space:]]*}
        rest=${rest#*"$word"}
        if [[ -z $gap ]]; then
            option=
        elif [[ $option == -- || $word != -* ]] && ! _patan_value_of "$options" "$option" >/dev/null; then
            _command_offset "$first"
            return
        else
            option=$word
        fi
    done
    if value=$(_patan_value_of "$options" "$prev"); then
        _patan_complete_value "$value"
    else
        _patan_complete_option "$options" "$cur"
    fi
}

complete -F _patan patan
complete -F _tracerec tracerec
