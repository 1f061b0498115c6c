"""What the tests that tell one story each have in common."""


def pmem(*serials, name="fast", **keys):
    return {"name": name, "type": "pmem", "serials": list(serials or (1, 2)), **keys}


def ram(*serials, name="tier", **keys):
    return {"name": name, "type": "ram", "serials": list(serials or (8, 9)), **keys}


def converges(machine, **variables):
    assert not machine.provision(**variables)
    assert not machine.plan(**variables).steps
    assert not machine.shortfalls(**variables)
