#!/bin/sh
# Saves a Slurm cluster's configuration, job history and present queue, for Schedcast to replay.
# It only reads from Slurm, and writes only the new folder. Run it as root or as a Slurm operator.
# Arguments: the folder, and optionally the first day of the history as YYYY-MM-DD.
set -eu
folder=$1
first_day=${2:-}

fail() {
  printf '%s\n  %s\n' "$1" "$2" >&2
  exit 2
}

note() {
  printf 'note: %s\n' "$1" >&2
}

site_zone() {
  zone=${TZ:-$(readlink /etc/localtime 2>/dev/null || cat /etc/timezone 2>/dev/null || date +%Z)}
  zone=${zone#:}
  printf '%s\n' "${zone##*zoneinfo/}"
}

# try_save FILE COMMAND...: fails, and leaves no file, unless the command succeeds and prints something.
try_save() {
  file=$draft/$1
  shift
  "$@" >"$file" 2>"$errors" </dev/null && [ -s "$file" ] && return
  rm -f "$file"
  complaint=$(tail -n 1 "$errors")
  complaint="'$1 $2' failed: ${complaint:-it printed nothing}"
  return 1
}

save() {
  try_save "$@" || fail "$complaint" "run this on a node where that command works"
}

save_if_there() {
  try_save "$@" || note "$1 is left out; $complaint"
}

# setting NAME: its value in a listing of "Name = value" lines.
setting() {
  awk -v name="$1" '$1 == name { print $3; exit }'
}

without_passwords() {
  sed -e 's/[A-Za-z_]*[Pp][Aa][Ss][Ss][A-Za-z_]*[[:space:]]*=.*//' \
    -e 's/[A-Za-z_]*[Ss][Ee][Cc][Rr][Ee][Tt][A-Za-z_]*[[:space:]]*=.*//' \
    -e 's|://[^/[:space:]]*@|://|g'
}

# Slurm hides other users' data without a word, and a replay of one user's jobs would show an idle cluster.
check_sees_everything() {
  me=$(id -un)
  case $me in root | "${slurm_user%%(*}") return ;; esac
  case $(sacctmgr -n -P show user "$me" format=AdminLevel) in Admin* | Operator*) return ;; esac
  hidden=$(setting PrivateData <"$config"),$(sacctmgr show config | setting PrivateData)
  case $hidden in
  *accounts* | *jobs* | *nodes* | *partitions* | *users*)
    fail "PrivateData ($hidden) hides other users' data from $me" "run this as root or as a Slurm operator"
    ;;
  *events* | *reservations* | *usage*)
    note "PrivateData ($hidden) hides node events, reservations or usage from $me; root would see them"
    ;;
  esac
}

# copy_conf NAME DEPTH: a file of the configuration, and those that it includes.
copy_conf() (
  case $1 in /*) source=$1 ;; *) source=$etc/$1 ;; esac
  case ${source##*/} in slurmdbd.conf | *.key | *.jwks) fail "$source is included, and may hold secrets" \
    "move the settings that slurm.conf needs to a file of their own" ;; esac
  [ -r "$source" ] || fail "cannot read $source" "run this as a user who can"
  [ "$2" -le 16 ] || fail "includes are nested too deeply at $source" "check that no file includes itself"
  copy=$(printf '%s\n' "${source#"$etc"/}" | sed 's|\.\./||g')
  [ "$source" != "$main_conf" ] || copy=slurm.conf
  mkdir -p "$(dirname "$draft/$copy")"
  without_passwords <"$source" >"$draft/$copy"
  awk -v cluster="$cluster" 'tolower($1) == "include" { gsub(/"|#.*/, "", $2); gsub(/%c/, cluster, $2); print $2 }' \
    "$source" | while IFS= read -r included; do
    copy_conf "$included" $(($2 + 1)) || exit
  done
)

save_configuration() {
  main_conf=
  # The last is where a node of a configless cluster keeps its copy.
  for candidate in "${SLURM_CONF:-}" "$(setting SLURM_CONF <"$config")" /run/slurm/conf/slurm.conf; do
    if [ -z "$main_conf" ] && [ -r "$candidate" ]; then main_conf=$candidate; fi
  done
  if [ -z "$main_conf" ]; then
    note "slurm.conf cannot be read here, so the output of 'scontrol show' stands in for it"
    return
  fi
  etc=$(cd "$(dirname "$main_conf")" && pwd)
  main_conf=$etc/${main_conf##*/}
  copy_conf "$main_conf" 0
  for name in gres.conf topology.conf topology.yaml; do
    if [ -s "$etc/$name" ]; then copy_conf "$name" 0; fi
  done
}

save_accounts() {
  limits=GrpJobs,GrpJobsAccrue,GrpSubmitJobs,GrpTRES,GrpTRESMins,GrpTRESRunMins,GrpWall
  limits=$limits,MaxTRES,MaxTRESMins,MaxTRESPerNode,MaxWall,MinPrioThreshold
  columns=Cluster,Account,User,Partition,ParentName,Fairshare,Priority,QOS,DefaultQOS
  save sacctmgr-show-assoc.txt sacctmgr -P show assoc "cluster=$cluster" \
    "format=$columns,$limits,MaxJobs,MaxJobsAccrue,MaxSubmitJobs"
  [ "$(wc -l <"$file")" -gt 1 ] || fail "sacctmgr lists no associations for $cluster" "check 'sacctmgr show assoc'"
  save sacctmgr-show-user.txt sacctmgr -P show user "cluster=$cluster" format=User,DefaultAccount

  columns=Name,Priority,UsageFactor,Flags,Preempt,PreemptMode,PreemptExemptTime,GraceTime,UsageThreshold,LimitFactor
  columns=$columns,$limits,MinTRES,MaxJobsPU,MaxJobsPA,MaxJobsAccruePU,MaxJobsAccruePA,MaxSubmitJobsPU,MaxSubmitJobsPA
  columns=$columns,MaxTRESPU,MaxTRESPA
  case $(setting SLURM_VERSION <"$config") in
  1* | 2[0-3].*) ;;
  *) columns=$columns,MaxTRESRunMinsPU,MaxTRESRunMinsPA ;;
  esac
  save sacctmgr-show-qos.txt sacctmgr -P show qos "format=$columns"
  save sacctmgr-show-event.txt sacctmgr -P show event "cluster=$cluster" "start=$first_day" \
    format=Cluster,NodeName,TimeStart,TimeEnd,State,Reason
}

# Those that this release has. Free text goes last, since sacct quotes nothing.
history_fields() {
  save fields sacct --helpformat
  fields=
  for field in JobID JobIDRaw User Account Partition QOS QOSREQ Submit Eligible Start End Elapsed Suspended Timelimit \
    State ExitCode Restarts ReqTRES AllocTRES ReqMem ReqCPUS ReqNodes NNodes NCPUS NodeList MaxRSS TotalCPU Licenses \
    Reservation ReqReservation Exclusive OverSubscribe Priority Reason Flags Constraints JobName SubmitLine; do
    if grep -Eqi "(^| )$field( |\$)" "$file"; then fields=$fields${fields:+,}$field; fi
  done
  rm "$file"
}

# About a week each, so that no query is heavy on the database.
window_ends() {
  awk -v first="$first_day" -v today="$(date +%Y-%m-%d)" 'BEGIN {
    for (month = substr(first, 1, 4) * 12; ; month++) {
      for (day = 1; day <= 22; day += 7) {
        end = sprintf("%04d-%02d-%02d", month / 12, month % 12 + 1, day)
        if (end > today) { print "now"; exit }
        if (end > first) print end
      }
    }
  }'
}

save_history() {
  history_fields
  begin=$first_day
  for end in $(window_ends); do
    printf 'reading: jobs from %s to %s\n' "$begin" "$end" >&2
    save window sacct -a -P -D --noconvert -S "$begin" -E "$end" -o "$fields"
    cat "$file" >>"$draft/sacct.txt"
    begin=$end
  done
  rm "$file"
  grep -q '^[0-9]' "$draft/sacct.txt" || fail "sacct knows no jobs since $first_day" "give an earlier day with --from"
}

# Scripts hold secrets, so only the directives are kept: those before the first command, as sbatch reads them.
only_directives() {
  awk '/^Batch Script for [0-9]/ { print; place = "title"; next }
    place == "title" && /^-+$/ { print; next }
    place == "title" && /^#!/ { print "#!/bin/sh"; place = "head"; next }
    place == "head" && /^#SBATCH/ { print; next }
    !/^[ \t\r]*(#|$)/ { place = "body" }'
}

save_scripts() {
  if ! setting AccountingStoreFlags <"$config" | grep -qi job_script; then
    note "scripts are not stored (AccountingStoreFlags=job_script), so options in #SBATCH lines will be guessed"
    return
  fi
  printf 'reading: the directives of job scripts\n' >&2
  batches=$(awk -F '|' '$1 ~ /^[0-9][^.]*$/ && $2 ~ /^[0-9]+$/ && !seen[$2]++ {
    printf "%s%s", count++ % 500 ? "," : " ", $2 }' "$draft/sacct.txt")
  for jobs in $batches; do
    { sacct --batch-script -a -j "$jobs" 2>"$errors" || echo failed >"$draft/failed"; } | only_directives
  done >"$draft/scripts.txt"
  [ ! -e "$draft/failed" ] || fail "'sacct --batch-script' failed: $(tail -n 1 "$errors")" "run this as root"
  if ! grep -q '^#!' "$draft/scripts.txt"; then
    rm "$draft/scripts.txt"
    note "none of these jobs has a stored script, so options in #SBATCH lines will be guessed"
  fi
}

save_present() {
  save scontrol-show-nodes.txt scontrol -a show nodes
  save scontrol-show-partition.txt scontrol -a show partition
  save scontrol-show-reservation.txt scontrol show reservation
  save scontrol-show-job.txt scontrol -a -o show job
  save squeue.txt squeue -a -o '%i|%A|%P|%q|%u|%a|%T|%r|%Q|%V|%S|%e|%l|%D|%C|%m|%b|%N|%Y|%E'
  # priority/basic has neither.
  save_if_there sshare.txt sshare -a -l -P
  save_if_there sprio.txt sprio -l
}

for tool in scontrol sacctmgr sacct squeue; do
  command -v "$tool" >/dev/null || fail "there is no $tool here" \
    "run this on a head node; 'simulate capture slurm DIR --print' writes a script to take there"
done
case $folder in /*) ;; *) folder=./$folder ;; esac
folder=${folder%/}
if [ -e "$folder" ] && { [ ! -d "$folder" ] || [ -n "$(ls -A "$folder")" ]; }; then
  fail "$folder already exists" "name a new folder"
fi

# The folder gets its name only once it is whole. It holds users' command lines, so it is private.
umask 077
draft=$folder.part$$
errors=$draft/errors
mkdir "$draft" 2>/dev/null || fail "cannot make $folder" "check that its parent exists and that you may write there"
trap 'rm -rf "$draft"' EXIT
trap 'exit 2' HUP INT PIPE TERM

# UTC has no repeated hour. The second line is for what Slurm does at local midnight.
printf 'UTC\n%s\n' "$(site_zone)" >"$draft/timezone.txt"
export TZ=UTC LC_ALL=C SLURM_TIME_FORMAT=standard SLURM_BITSTR_LEN=0
# A user's defaults would filter or reshape the output.
for name in $(env | awk -F = '/^(SACCT|SCONTROL|SPRIO|SQUEUE|SSHARE)_[A-Z0-9_]*=/ { print $1 }') SLURM_JSON SLURM_YAML; do
  unset "$name"
done
if [ -z "$first_day" ]; then
  first_day=$(date '+%Y %m' | awk '{ month = $1 * 12 + $2 - 4; printf "%04d-%02d-01", month / 12, month % 12 + 1 }')
fi

save listing scontrol show config
config=$draft/scontrol-show-config.txt
without_passwords <"$file" >"$config"
rm "$file"
cluster=$(setting ClusterName <"$config")
slurm_user=$(setting SlurmUser <"$config")

check_sees_everything
save_configuration
save_accounts
save_history
save_scripts
save_present

rm "$errors"
[ ! -d "$folder" ] || rmdir "$folder"
mv "$draft" "$folder"
