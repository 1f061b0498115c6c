"""Mount options that can stop, hang or loop a boot."""

import pytest
from ansible_collections.daxready.pmem.plugins.module_utils.base.errors import InputError
from ansible_collections.daxready.pmem.plugins.module_utils.layout.mount_options import boot_problem
from ansible_collections.daxready.pmem.plugins.module_utils.layout.recipe import ALWAYS, AT_BOOT
from ansible_collections.daxready.pmem.plugins.module_utils.layout.variables import parse

ENDLESS = ("0", "0s", "0.0min", "0.1us", "infinity", "", "-1", "3601", "2h", "1h1s", "1d", "1y", "1M", "9" * 400)
TOO_EARLY = ("local-fs-pre.target", "systemd-udevd.service", "systemd-remount-fs.service", "-.mount", "/", "/mnt")
ESSENTIAL = ("local-fs.target", "multi-user.target", "ssh.service", "systemd-logind.service", "NetworkManager.service")
DANGEROUS = [
    *(f"x-systemd.{kind}-timeout={time}" for kind in ("device", "mount") for time in ENDLESS),
    *(f"x-systemd.{kind}=app.service" for kind in ("requires", "after", "wants")),
    *(f"x-systemd.{kind}-mounts-for=/net/share" for kind in ("requires", "wants")),
    *(f"x-systemd.before={unit}" for unit in TOO_EARLY),
    *(f"x-systemd.required-by={unit}" for unit in ESSENTIAL),
    *("x-systemd.wanted-by=", "x-systemd.makefs", "x-systemd.validatefs", "x-systemd.not-invented-yet"),
    *("comment=systemd.device-timeout=0", "x-systemd.graceful-option=errors=panic", "x-initrd.mount"),
    *("_netdev", "fail", "errors=panic", "loop", "loop=/dev/loop0", "offset=4096", "sizelimit=1G", "helper=x"),
    *("bind", "remount", "X-mount.subdir=a", "X-mount.idmap=u:0:1:1", "verity.hashdevice=/dev/sda"),
]
HARMLESS = [
    *ALWAYS,
    *AT_BOOT,
    *(f"x-systemd.device-timeout={time}" for time in ("1", "1200", "20min", "1h", "1min30s", "1.5m", "500ms")),
    *("nodev", "prjquota", "noauto", "errors=remount-ro", "logdev=/dev/sdb", "comment=backup", "x-gvfs-hide"),
    *("x-systemd.automount", "comment=systemd.automount", "x-systemd.idle-timeout=0", "x-systemd.growfs"),
    *("x-systemd.before=postgresql@15-main.service", "x-systemd.required-by=daos_server.service"),
    *("x-systemd.wanted-by=multi-user.target", "x-systemd.after=systemd-modules-load.service", "X-mount.mkdir=0750"),
]


def declare(option):
    return parse({"pmem_namespaces": {"name": "data", "mount_options": ["nosuid", option]}}).entries[0]


@pytest.mark.parametrize("option", DANGEROUS, ids=lambda option: option[:60])
def test_an_option_that_endangers_the_boot_is_refused(option):
    assert boot_problem(option).startswith(option)
    with pytest.raises(InputError, match="leave it out"):
        declare(option)


@pytest.mark.parametrize("option", HARMLESS)
def test_a_harmless_option_is_kept(option):
    assert boot_problem(option) is None
    assert declare(option).mount_options == ("nosuid", option)
