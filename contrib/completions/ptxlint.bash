# shellcheck shell=bash
# Completion for bash. Options, formats and rules come from the program itself.

# _ptxlint_words PROGRAM OPTION: the values of an option that has a fixed set of them.
_ptxlint_words() {
    case $2 in
    --color) echo auto always never ;;
    --dump) echo obligations runs launches cfg ssa uniformity intervals ;;
    --fail-on) echo error warning note never ;;
    --prove) echo convergence shared-races global-races ;;
    --list-rules) echo markdown ;;
    --format) "$1" --help | sed -n '/^Formats:/{s/^Formats://; s/[,.]//gp}' ;;
    --enable | --disable | --explain) "$1" --list-rules | awk '{ print $1, $3 } END { print "all" }' ;;
    esac
}

_ptxlint() {
    local program=${1/#\~/$HOME} word=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]} words done=
    # bash cuts --option=value into three words.
    if [[ $word == = ]]; then
        word=
    elif [[ $option == = ]]; then
        option=${COMP_WORDS[COMP_CWORD - 2]}
    fi
    if [[ $word == -* ]]; then
        words=$("$program" --help | sed -En 's/^  (-[a-z], )?(--[a-z-]+=?).*/\2/p')
    else
        words=$(_ptxlint_words "$program" "$option")
        [[ $word != *,* ]] || done=${word%,*},
    fi
    mapfile -t COMPREPLY < <(compgen -P "$done" -W "$words" -- "${word#"$done"}")
    [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace 2>/dev/null
}

complete -o default -F _ptxlint ptxlint
