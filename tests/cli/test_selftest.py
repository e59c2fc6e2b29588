CUDA_ONLY = {"hopper", "mma"}


def test_every_variant_agrees_with_the_reference(gputune):
    report = gputune.json("selftest", "--cases=1")
    assert report["failures"] == []
    ran = [row for row in report["variants"] if row["passed"]]
    for column, may_be_absent in (("variant", CUDA_ONLY), ("dtype", set())):
        absent = {(row["op"], row[column]) for row in report["variants"]}
        absent -= {(row["op"], row[column]) for row in ran}
        assert {name for _, name in absent} <= may_be_absent
