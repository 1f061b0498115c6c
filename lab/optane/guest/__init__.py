"""The simulator inside a lab guest, where it stands on QEMU's NVDIMMs. `lab/lab optane` installs it."""
