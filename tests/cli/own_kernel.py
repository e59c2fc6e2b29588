"""T1 files for the tests, on either backend."""

import json


def vector(name, size, access, kind="float", **more):
    fill = {"FillType": "Constant", "FillValue": 0} if access == "WriteOnly" else {}
    base = {"Name": name, "MemoryType": "Vector", "Type": kind, "Size": size, "AccessType": access}
    return base | {"FillType": "Random", "FillValue": 1} | fill | more


def scalar(name, kind, value):
    return {"Name": name, "MemoryType": "Scalar", "Type": kind, "FillValue": value}


def describe(params, arguments, defaults=None, conditions=(), **specification):
    """One group of 64 for each 64 of the ProblemSize, unless `specification` says otherwise."""
    listed = [{"Name": name, "Values": str(values)} for name, values in params.items()]
    for param in listed:
        if defaults and param["Name"] in defaults:
            param["Default"] = defaults[param["Name"]]
    whole = {
        "Language": "OpenCL",
        "KernelName": "work",
        "KernelFile": "work.cl",
        "ProblemSize": [1000],
        "LocalSize": {"X": "64"},
        "Arguments": arguments,
    } | specification
    return {
        "ConfigurationSpace": {
            "TuningParameters": listed,
            "Conditions": [{"Expression": condition} for condition in conditions],
        },
        "KernelSpecification": {k: v for k, v in whole.items() if v is not None},
    }


def write(folder, source, document, name="work.json"):
    """Gives the flag that names the file."""
    (folder / document["KernelSpecification"]["KernelFile"]).write_text(source)
    (folder / name).write_text(json.dumps(document, indent=1))
    return f"--kernel={folder / name}"
