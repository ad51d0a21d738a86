# module=bio.py exercise=is_valid_transition bugs=1 kind=edge ta=0.85 bug=only the text after the last hyphen is compared, so different hyphenated types that end alike match
def entity_of(tag):
    return tag.rsplit("-", 1)[-1]  # BUG

def is_valid_transition(previous, label):
    if not label.startswith("I-"):
        return True
    if previous in (None, "O"):
        return False
    return entity_of(previous) == entity_of(label)
