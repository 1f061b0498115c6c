---
pmem_report_dir: reports
