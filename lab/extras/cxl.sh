#!/usr/bin/env bash
# Inside the image: the cxl tool, and udev events for CXL hardware, which the base image leaves out of its boot.
apt-get install -y -qq cxl pciutils
systemctl mask cxl-monitor.service # it needs kernel tracing, which the lab turns off

# PCI class 0x050210 is a CXL memory device, and ACPI0017 is the root of the host bridges.
# At a reboot QEMU resets a device's decoders but leaves its bit Mem_Enable set, and Linux then rejects the device.
# setpci clears that bit. The file's name sorts after lab.conf, which empties the list of commands.
cat >/etc/systemd/system/systemd-udev-trigger.service.d/more-cxl.conf <<'UNIT'
[Service]
ExecStart=setpci -d ::0502 ECAP23+c.w=0:4
ExecStart=udevadm trigger --action=add --subsystem-match=pci --attr-match=class=0x050210
ExecStart=udevadm trigger --action=add --subsystem-match=platform --sysname-match=ACPI0017:00
UNIT
