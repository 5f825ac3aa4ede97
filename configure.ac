AC_PREREQ([2.71])
AC_INIT([ptxlint], [0.1.0])
AC_CONFIG_SRCDIR([cli/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Werror -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_AWK
AC_PROG_RANLIB
AC_CHECK_TOOL([AR], [ar])
AC_SUBST([ARFLAGS], [cr])

AC_ARG_VAR([FLEX], [the flex scanner generator])
AC_ARG_VAR([BISON], [the bison parser generator])
AC_CHECK_PROGS([FLEX], [flex])
AC_CHECK_PROGS([BISON], [bison])
AS_IF([test -z "$FLEX"], [AC_MSG_ERROR([flex is required])])
AS_IF([test -z "$BISON"], [AC_MSG_ERROR([bison is required])])

PKG_PROG_PKG_CONFIG
PKG_CHECK_MODULES([JANSSON], [jansson >= 2.13])
PKG_CHECK_MODULES([XXHASH], [libxxhash >= 0.8])
# libsupc++ is a static archive, so a run does not pay for loading libstdc++.
AC_CHECK_LIB([supc++], [__gcclibcxx_demangle_callback], [], [AC_MSG_ERROR([libsupc++ is required; it comes with g++])])

# Only the tests need these.
PKG_CHECK_MODULES([CHECK], [check >= 0.15], [have_check=yes], [have_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])
AM_PATH_PYTHON([3.9], [], [PYTHON=:])
AM_CONDITIONAL([HAVE_PYTHON], [test "$PYTHON" != :])

WARNING_CFLAGS="-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wno-missing-field-initializers"
AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make compiler warnings fatal])])
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])

AC_ARG_ENABLE([sanitizers],
  [AS_HELP_STRING([--enable-sanitizers@<:@=LIST@:>@], [build with -fsanitize=LIST @<:@address,undefined@:>@])],
  [], [enable_sanitizers=no])
AS_IF([test "$enable_sanitizers" = yes], [enable_sanitizers=address,undefined])
AS_IF([test "$enable_sanitizers" != no],
  [SANITIZER_FLAGS="-fsanitize=$enable_sanitizers -fno-sanitize-recover=all -fno-omit-frame-pointer"])
AC_SUBST([SANITIZER_FLAGS])

# GCC 12 vectorises the engine's loops over lanes only at -O3. A build for debugging is left as it is.
AC_ARG_VAR([LANE_CFLAGS], [flags that follow CFLAGS for analysis/engine @<:@-O3 if CFLAGS has -O2@:>@])
AS_CASE([" $CFLAGS "], [*" -O2 "*], [: "${LANE_CFLAGS=-O3}"])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
