---
# Causes whose remedy holds a command that no set-up follows, and why not.
module-locked: Unlocking needs a module with a passphrase, and its key. The lab has neither.
module-unconfigured: The command only shows what an Optane BIOS objects to.
health-unknown: The commands only look, and every module of a guest either answers or has no sensors.
no-persistent-memory: A batch needs its memory. `checks.bats` follows `modprobe nfit`.
selinux-unlabelled: The batches' guest has no SELinux. `selinux.bats` follows it.
mount-hidden: It comes with `mounted-over`, whose remedy is the same command, and is followed.
region-missing: &looks The command only shows where to look. It mends nothing.
mount-not-back: *looks
dax-inactive: *looks
io-error: *looks
sigbus: *looks
timed-out: *looks
probe-died: *looks
probe-not-run: *looks
unknown-uuid: *looks
ambiguous-name: &key It is no command, but a key of `pmem_namespaces`.
no-match: *key
firmware-unknown: The command only shows why a version is unknown; nothing mends it.
data-lost: Only `repair.yml` brings it about. `repair.bats` follows it.
