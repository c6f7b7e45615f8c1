#!/bin/sh
':' /* # A shell runs the lines down to exec. Node takes them for a comment, so it can run this file too.
# Node changes what it inherits before any JavaScript runs. This notes it first, for src/system/inherited.ts.
{ set +efux; } 2>/dev/null
export RETRYCTL_GIVEN=launcher
for _fd in /dev/fd/*; do
  case $_fd in /dev/fd/??*) [ "$_fd" -ef "$0" ] && continue ;; esac # the shell's own, on this file
  [ -e "$_fd" ] && RETRYCTL_GIVEN="$RETRYCTL_GIVEN $_fd"
done
[ -d /dev/fd ] || for _fd in 3 4 5 6 7 8 9; do # Without /proc, a shell can try only these.
  { true >&$_fd; } 2>/dev/null && RETRYCTL_GIVEN="$RETRYCTL_GIVEN tried:$_fd"
done
[ -e /dev/fd/1 ] || [ ! -d /dev/fd ] || exec 1</dev/null # Node would make a closed stdout writable.
case $1 in plan | check | completion) ;; *)
  trap 'trap - QUIT; kill -QUIT $$' QUIT # Some shells ignore it themselves. None can trap it if the caller ignores it.
  [ ! -r /proc/$$/status ] || while read -r _key _value && [ "$_key" != SigCgt: ]; do
    case $_key in Sig???:) RETRYCTL_GIVEN="$RETRYCTL_GIVEN $_key$_value" ;; esac
  done </proc/$$/status
  case $RETRYCTL_GIVEN in *SigIgn:*) ;; *) # macOS and gVisor do not list them. A signal that is ignored cannot be trapped.
    RETRYCTL_GIVEN="$RETRYCTL_GIVEN SigIgn:$(/bin/sh -c 'all=0; for n in 1 2 3 13; do
      bit=$((1 << n - 1)); trap bit=0 $n; kill -$n $$; all=$((all | bit)); done; printf %x $all')" ;;
  esac
  _parts=0 # The limit on open files, then the environment as it was before this shell changed it.
  [ "$1" = wait ] || for _part in $(ulimit -Sn; PATH=/usr/bin:/bin:$PATH; exec base64 -w 99996 2>/dev/null </proc/$$/environ); do
    export "RETRYCTL_GIVEN_$_parts=$_part"
    _parts=$((_parts + 1))
  done
  # A large environment may leave no room for its copy. The padding stands for what is yet to be added.
  [ $_parts -le 2 ] || /bin/sh -c : "$RETRYCTL_GIVEN_1" "$@" 2>/dev/null || while [ $_parts -gt 1 ]; do
    unset RETRYCTL_GIVEN_$((_parts -= 1))
  done
  RETRYCTL_GIVEN="$RETRYCTL_GIVEN parts:$_parts" ;;
esac
case $1 in http | grpc | wait) _unused= ;; *) _unused=NODE_EXTRA_CA_CERTS ;; esac
for _name in NODE_OPTIONS NODE_DEBUG NODE_V8_COVERAGE NODE_CHANNEL_FD NODE_UNIQUE_ID UV_THREADPOOL_SIZE $_unused; do
  eval "[ -z \"\${$_name+set}\" ] || export RETRYCTL_GIVEN_$_name=\"\$$_name\"; unset $_name"
done
exec node --v8-pool-size=1 --inspect-port=0 --inspect-publish-uid=http -- "$0" "$@"
*/
if (parseInt(process.versions.node, 10) >= 20) require('../dist/load.js').start();
else {
  console.error('retryctl: this is Node ' + process.versions.node + ', and Node 20 or later is needed; upgrade it');
  process.exitCode = 125;
}
