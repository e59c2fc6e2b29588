"""The products of --shapes in f32 and f16, beside cuBLAS at its best. Each is also timed as it is
predicted from the other half of the file alone, with the shipped profiles off."""

import json

from products import Operands, Product, make_peers

CUBLAS = "cuBLAS", "cuBLASLt"


def read_products(bench, kind):
    """By key. gputune reads the file, so it may have any form that a workload has."""
    flags = "--op=matmul", f"--workload={bench.options.shapes}", f"--dtype={kind}"
    products = {}
    for row in bench.program("show", *flags)["results"]:
        transposes = "".join("NT"[row[name]] for name in ("trans_a", "trans_b"))
        size = row["m"], row["n"], row["k"]
        products[row["problem"]] = Product(kind, size, transposes, row["layout"], row["batch"])
    return products


def open_with_only(bench, name, keys):
    """A context that knows only what was tuned for `keys`."""
    report = bench.program("export", "--op=matmul")
    report["results"] = [result for result in report["results"] if result["problem"] in keys]
    assert report["results"], "nothing is tuned to predict from"
    path, db = bench.folder / f"{name}.json", bench.folder / f"{name}.db"
    path.write_text(json.dumps(report))
    bench.program("import", path, f"--db={db}", on_device=False)
    return bench.open(db=db, site_db="", shipped="no")


def predicted(bench, label, operands, context):
    return operands.ours(context)


def run_row(bench, label, product, context):
    """Returns the speed over the faster cuBLAS, and the prediction's over that of tuning."""
    operands = Operands(bench, product)
    ours, peers, extra = operands.ours(), make_peers(bench, label, operands), {}
    guess = context and bench.attempt(predicted, label, operands, context)
    if guess and ours.choice["origin"] == "tuned":
        peers["predicted"], extra["prediction"] = guess, guess.choice
    times = bench.compare(label, ours, peers, len(operands.sets), flops=product.flops, **extra)
    rivals = [times[name] for name in CUBLAS if name in times]
    return (
        min(rivals) / times["gputune"] if rivals else None,
        times["gputune"] / times["predicted"] if "predicted" in times else None,
    )


def run_type(bench, kind):
    products = read_products(bench, kind)
    halves = [sorted(products)[first::2] for first in (0, 1)]  # as --shard cuts them
    wanted = {key: product for key, product in products.items() if bench.wants(product.label)}
    if not wanted:
        return
    # The large ones last: they start from the others' winners, and lose least if time runs out.
    in_order = sorted(wanted.values(), key=lambda product: product.flops)
    bench.tune_all("matmul", [product.fields for product in in_order])
    ratios = []
    for number, (half, other) in enumerate((halves, halves[::-1])):
        rows = [wanted[key] for key in half if key in wanted]
        context = rows and bench.attempt(open_with_only, f"{kind}-{number}", other)
        for product in rows:
            ratios.append(
                bench.attempt_row(run_row, product.label, product, context) or (None,) * 2
            )
    speeds, predictions = zip(*ratios, strict=True)
    bench.summarize(f"shapes {kind}, over the faster cuBLAS", speeds)
    bench.summarize(f"shapes {kind}, predicted over tuned", predictions)


def run(bench):
    for kind in ("f32", "f16") if bench.kind == "cuda" and bench.options.shapes else ():
        bench.attempt(run_type, kind)
