"""The lab's command line."""

from __future__ import annotations

import argparse
import json
import os
import sys
from dataclasses import replace

from . import optane_node
from .image import RELEASES, LabError, ensure_image
from .node import Node, existing_names
from .qemu import MODULE_SLOTS, Hardware

ON_EACH_NODE = {
    "reboot": ("reboot nodes and wait for them", Node.reboot),
    "cut-power": ("kill nodes, keeping their disks and media for the next start", Node.cut_power),
    "nfit-test": ("swap the modules for the kernel's simulator until the next boot", Node.load_simulator),
}


def main() -> int:
    options = _parser().parse_args()
    try:
        options.action(options)
    except LabError as error:
        print(f"lab: {error}", file=sys.stderr)
        return 1
    except FileNotFoundError as error:
        print(f"lab: {error.filename} is missing; `make lab-tools` installs what the lab needs", file=sys.stderr)
        return 1
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="lab/lab", description="QEMU nodes with emulated NVDIMMs.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    start = commands.add_parser("start", help="boot nodes, making them first if they are new")
    start.add_argument("names", nargs="+", metavar="NAME")
    start.add_argument("--debian", choices=RELEASES, default=os.environ.get("DAXREADY_DEBIAN", "12"))
    start.add_argument("--without-module", type=int, choices=MODULE_SLOTS, action="append", default=[])
    start.add_argument("--unarmed", type=int, choices=MODULE_SLOTS, action="append", default=[], help="a failed module")
    start.add_argument("--hide-hypervisor", action="store_true", help="a CPU without the flag `hypervisor`")
    start.add_argument("--no-labels", action="store_true", help="modules without a label area")
    start.add_argument("--virtio-pmem", action="store_true", help="virtio-pmem devices instead of modules")
    start.set_defaults(action=_start)

    blank = commands.add_parser("blank", help="return running nodes to blank modules, without daxready's files")
    blank.add_argument("names", nargs="+", metavar="NAME")
    blank.add_argument("--labelled", action="store_true", help="then write empty labels, so that the regions are free")
    blank.set_defaults(action=_blank)

    swap = commands.add_parser("replace-module", help="swap a module of a node that is off for a new one")
    swap.add_argument("name", metavar="NAME")
    swap.add_argument("slot", type=int, choices=MODULE_SLOTS)
    swap.set_defaults(action=_replace_module)

    optane = commands.add_parser("optane", help="blank a running node, and make it a simulated Optane server")
    optane.add_argument("name", metavar="NAME")
    instead = optane.add_mutually_exclusive_group()
    instead.add_argument("--bios", choices=("apply", "reject", "ignore"), help="only set what its BIOS does with goals")
    instead.add_argument("--checksums", action="store_true", help="only sum up its modules' configuration and labels")
    optane.set_defaults(action=_optane)

    inventory = commands.add_parser("inventory", help="print an Ansible inventory of the nodes")
    inventory.add_argument("names", nargs="*", metavar="NAME")
    inventory.add_argument("--user", default="root", help="root, or tester, who has sudo")
    inventory.set_defaults(action=_inventory)

    shell = commands.add_parser("shell", help="open a shell on a node, or run a command there")
    shell.add_argument("--user", default="root")
    shell.add_argument("name", metavar="NAME")
    shell.add_argument("command", nargs=argparse.REMAINDER)
    shell.set_defaults(action=_shell)

    for name, (summary, method) in ON_EACH_NODE.items():
        command = commands.add_parser(name, help=summary)
        command.add_argument("names", nargs="+", metavar="NAME")
        command.set_defaults(action=_on_each_node, method=method)

    stop = commands.add_parser("stop", help="stop nodes and delete their disks; with no name, all of this checkout's")
    stop.add_argument("names", nargs="*", metavar="NAME")
    stop.set_defaults(action=_on_each_node, method=Node.remove)

    commands.add_parser("list", help="show this checkout's nodes").set_defaults(action=_list)
    return parser


def _nodes(options: argparse.Namespace) -> list[Node]:
    return [Node(name) for name in options.names or existing_names()]


def _on_each_node(options: argparse.Namespace) -> None:
    for node in _nodes(options):
        options.method(node)


def _start(options: argparse.Namespace) -> None:
    slots = tuple(slot for slot in MODULE_SLOTS if slot not in options.without_module)
    unarmed = tuple(options.unarmed)
    for node in _nodes(options):
        if node.pid is None:
            lasting = node.hardware if node.exists else _new_hardware(node.name, options)
            node.power_on(replace(lasting, slots=slots, unarmed=unarmed, hide_hypervisor=options.hide_hypervisor))
    for node in _nodes(options):
        node.wait_for_boot()


def _new_hardware(name: str, options: argparse.Namespace) -> Hardware:
    labels = not (options.no_labels or options.virtio_pmem)
    return Hardware(name, str(ensure_image(options.debian)), labels=labels, virtio_pmem=options.virtio_pmem)


def _blank(options: argparse.Namespace) -> None:
    for node in _nodes(options):
        node.blank(options.labelled)


def _replace_module(options: argparse.Namespace) -> None:
    Node(options.name).replace_module(options.slot)


def _optane(options: argparse.Namespace) -> None:
    node = Node(options.name)
    if options.bios:
        optane_node.set_bios(node, options.bios)
    elif options.checksums:
        print(optane_node.checksums(node))
    else:
        optane_node.install(node)


def _inventory(options: argparse.Namespace) -> None:
    hosts = {node.name: node.inventory_variables(options.user) for node in _nodes(options)}
    print(json.dumps({"pmem": {"hosts": hosts}}, indent=2))


def _shell(options: argparse.Namespace) -> None:
    command = Node(options.name).ssh_command(*options.command, user=options.user)
    os.execvp(command[0], command)


def _list(_options: argparse.Namespace) -> None:
    for node in map(Node, existing_names()):
        print(node.name, f"running on 127.0.0.1:{node.hardware.port}" if node.pid else "off", node.directory)
