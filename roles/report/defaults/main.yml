---
# `make reference` writes this file. A variable that isn't here has a meaning when it is left out.
pmem_report_keep: 30
pmem_report_dir: reports
