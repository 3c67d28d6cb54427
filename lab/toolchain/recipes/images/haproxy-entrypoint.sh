#!/bin/sh
# Like the official entry point, runs HAProxy as master and worker, in the foreground.
case ${1-} in
  haproxy) shift ;;
  -*) ;;
  *) exec "$@" ;;
esac
exec haproxy -W -db "$@"
