#!/usr/bin/env bats
# Wear and firmware, with the real ndctl on the kernel's simulator. inject-smart can lower the spares, and not age a module.

load ../support/helpers
load ../support/validator

WORN=cdab-0a-07e0-ffffffff
SOUND=cdab-0a-07e0-feffffff

setup_file() {
  blank_node
  lab nfit-test "$NODE"
  # The second bus has only broken modules.
  on_node 'ndctl disable-region -b nfit_test.1 all; ndctl disable-dimm -b nfit_test.1 all
    echo nfit_test.1 >/sys/bus/platform/drivers/nfit_test/unbind' 2>/dev/null
  declare_variables <<'YAML'
pmem_namespaces: []
pmem_validate_passive: true
pmem_thresholds: {spares_percent: 20}
YAML
}

inject_spares() {
  on_node "ndctl inject-smart \$(grep -lx $WORN /sys/bus/nd/devices/nmem*/nfit/id | cut -d/ -f6) --spares $1" >/dev/null
}

@test "spares that fall over three runs are in the gauges, and in the report's history" {
  for spares in 65 55 45; do
    inject_spares "$spares"
    run playbook validate
    expect_status 0
    run on_node 'pmem-validate --passive --layout - --format prometheus <<<"{\"pmem_namespaces\": []}"'
    expect_text "pmem_module_spares_ratio{module=\"$WORN\",slot=\"\"} 0.$spares"
    expect_text "pmem_module_spares_ratio{module=\"$SOUND\",slot=\"\"} 0.75"
  done
  expect_text "pmem_module_life_used_ratio{module=\"$WORN\",slot=\"\"} 0.05" 'kind="cdab-0000",version="0x0"} 1'
  run cat "$BATS_FILE_TMPDIR/reports/index.html"
  expect_text '(ffffffff): spare capacity fell from 65% to 45%' 'it reaches the limit of 20% on'
  expect_no_text '(feffffff): spare capacity fell'
  run zcat "$BATS_FILE_TMPDIR/reports/history.json.gz"
  [[ $output =~ ,65(\.0)?\],\[[0-9]+,55(\.0)?\],\[[0-9]+,45(\.0)?\] ]]
}

@test "below the limit, the gauges give the cause" {
  inject_spares 5
  run on_node 'pmem-validate --only health --format prometheus'
  expect_status 1
  expect_text "pmem_validate_check_cause{check=\"health\",target=\"$WORN\",status=\"fail\",cause=\"spares-low\"} 1"
  inject_spares 75
}

@test "the inventory's minimum fails older firmware of that kind, and no other" {
  certify : --only firmware --min-firmware cdab-0000=0x0,optane-100=01.02.00.5446
  expect_check firmware cdab-0000 pass
  run playbook validate -e '{"pmem_min_firmware": {"cdab-0000": "0x10"}}'
  expect_status 2
  expect_words 'older than the minimum, 0x10: 0x0 on'
}
