# What `make install` puts beside the program.
cmakepackagedir = $(datadir)/cmake/ptxlint
bashcompletiondir = $(datadir)/bash-completion/completions
vscodedir = $(pkgdatadir)/vscode
zshcompletiondir = $(datadir)/zsh/site-functions

dist_pkgdata_SCRIPTS = contrib/git/pre-commit
dist_cmakepackage_DATA = contrib/cmake/ptxlint-config.cmake
dist_bashcompletion_DATA = contrib/completions/ptxlint.bash
dist_vscode_DATA = contrib/vscode/tasks.json
dist_zshcompletion_DATA = contrib/completions/_ptxlint
man1_MANS = ptxlint.1

EXTRA_DIST += .pre-commit-hooks.yaml contrib/example contrib/man contrib/vscode
CLEANFILES += ptxlint.1

ptxlint.1: ptxlint$(EXEEXT) contrib/man/fill.awk contrib/man/ptxlint.1.in
	$(AM_V_GEN)./ptxlint --help >$@.help && ./ptxlint --list-rules >$@.rules && \
	$(AWK) -f $(srcdir)/contrib/man/fill.awk $@.help $@.rules $(srcdir)/contrib/man/ptxlint.1.in >$@.tmp && \
	mv $@.tmp $@ && rm $@.help $@.rules

install-data-local:
	$(MKDIR_P) '$(DESTDIR)$(docdir)'
	find $(srcdir)/docs -maxdepth 1 -type f -exec $(INSTALL_DATA) {} '$(DESTDIR)$(docdir)' \;

uninstall-local:
	for page in $(srcdir)/docs/*; do rm -f '$(DESTDIR)$(docdir)'/"$${page##*/}"; done
