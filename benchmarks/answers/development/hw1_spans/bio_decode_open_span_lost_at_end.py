# module=bio.py exercise=bio_decode bugs=1 kind=slip ta=0.7 bug=A span still open at the end of the sentence is never appended.
def bio_decode(labels: list[str]) -> list[tuple[str, int, int]]:
    found = []
    cur_type, cur_start = None, 0
    for idx, lab in enumerate(labels):
        if cur_type is not None and lab == "I-" + cur_type:
            continue
        # anything else closes what we have
        if cur_type is not None:
            found.append((cur_type, cur_start, idx))
            cur_type = None
        if lab.startswith("B-"):
            cur_type, cur_start = lab[2:], idx  # BUG
    return found  # BUG
