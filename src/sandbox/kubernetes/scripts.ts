import { KIT } from '../container/agent/kit.ts'
import { POD_LEASE } from '../supervisor/protocol.ts'

export const HOSTNAME = 'sandbox'
const ATTACH_SECONDS = 120
/** The exit code of a pod whose supervisor was suspended. */
export const SUSPENDED = 119

/** Copies each folder that it is given to the volume of that number. */
export const FILL = 'n=0; for folder; do cp -a "$folder/." /volume/$((n++)); done'

/** Prints the name of each interface that is up, but for loopback. */
export const LIVE_INTERFACES = `for file in /sys/class/net/*/flags; do
  read -r flags <"$file"; name=\${file%/*}; name=\${name##*/}
  if [ "$name" != lo ] && (( flags & 1 )); then echo "$name"; fi
done`

/** A pod on its node's network has the node's name, and must leave its interfaces alone. */
export const UNPLUG = `[ "$(${KIT}/bin/hostname)" = ${HOSTNAME} ] || { echo "The pod is on its node's network." >&2; exit 1; }
for name in $(${LIVE_INTERFACES}); do ${KIT}/bin/ip link set "$name" down; done`

/**
 * Process 1, which reaps orphans. It ends the pod when no supervisor comes, when the supervisor's end of the pipe closes,
 * and when root has suspended it.
 */
export const KEEP_LEASE = `${KIT}/bin/mkfifo -m 600 ${POD_LEASE} && exec 3<>${POD_LEASE} || exit
read -t ${ATTACH_SECONDS} -u 3 pid || exit
exec 4<${POD_LEASE} 3>&-
while read -t 2 -u 4; (( $? > 128 )) && read -r stat </proc/$pid/stat; do
  [[ $stat != *') T '* ]] || exit ${SUSPENDED}
done`

/**
 * Takes the length of the supervisor's code, which comes first on stdin, the text of /etc/hosts, and the words that start
 * the supervisor. A pod's own host aliases cannot hold a name such as api_server.
 */
export const TAKE_LEASE = `ulimit -c 0
until [ -p ${POD_LEASE} ]; do ${KIT}/bin/sleep 0.02; done
exec 3>${POD_LEASE} && echo $$ >&3 && LC_ALL=C read -rN "$1" LAB_SUPERVISOR && printf %s "$2" >/etc/hosts || exit
export LAB_SUPERVISOR; shift 2; exec "$@"`
