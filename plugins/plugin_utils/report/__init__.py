"""The fleet report. It runs on the controller, and needs nothing from Ansible."""
