---
pmem_report_dir: reports
pmem_report_keep: 30
