"""The settings, the units and the program that a boot needs come and go together."""

from ansible_collections.daxready.pmem.plugins.module_utils.adapters.boot import jobs
from ansible_collections.daxready.pmem.plugins.module_utils.apply import boot_jobs
from ansible_collections.daxready.pmem.plugins.module_utils.model.paths import BOOT_PROGRAM

RAM, NOTES = ({"namespaces": [], "demotion": demotion} for demotion in (True, False))


def test_the_program_stays_until_the_last_job_is_removed(small):
    boot_jobs.store("cxl", {"regions": []}, 45)
    boot_jobs.store("ram", RAM, 90)
    assert jobs.read().ready == {"cxl": 45, "ram": 90}
    boot_jobs.store("cxl", None, 45)
    assert jobs.read_settings() == {"ram": RAM} and BOOT_PROGRAM in small.files
    assert not any("daxready-cxl" in path for path in small.files)
    boot_jobs.remove("ram", kept=NOTES)
    assert jobs.read_settings() == {"ram": NOTES} and BOOT_PROGRAM not in small.files
