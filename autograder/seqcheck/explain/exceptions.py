"""Common exceptions in plain words. The first pattern that is found in the exception's text gives the hint."""

import re

_PLAIN_WORDS = {
    r"^UnboundLocalError": "A variable is read before any line has set it. On this input, the branch or the loop that "
    "sets it has not run yet.",
    r"^NameError": "A name is not defined where it is used. Check its spelling, and that it is imported or set above.",
    r"^ZeroDivisionError": "A denominator is 0 on this input. The docstring says what the result is then: test for it "
    "before each division, the last one too.",
    r"^RecursionError": "A function calls itself without end. Some input never reaches the case that stops it.",
    r"math range error|^OverflowError": "A number grew too large for a float. Stay with logs, or subtract the largest "
    "value before `exp`.",
    r"math domain error|expected a positive input": "`math.log` was given 0 or less. Treat a 0 apart, or stay with "
    "logs so that nothing rounds to 0.",
    r"'float' object cannot be interpreted|must be integers.*float|only integers, slices|used as indices must": (
        "A fraction is used where a whole number is needed. `/` gives a float, and so does a table made "
        "without a dtype."
    ),
    r"indices must be integers.*(str|tuple)": "A list is indexed with something other than a position. Check whether "
    "the variable holds an item or its index, and whether this is a list or an array.",
    r"NoneType": "A value is None where it is used. It may still have its starting value, or come from a call that "
    "returns nothing, such as `sort`, `reverse` or `append`.",
    r"'int' object (is not subscriptable|has no attribute|is not iterable)|type 'int' (has no|is not)|int found": (
        "A whole number arrives where text or a list is expected. Check whether an id or a position is passed on in "
        "place of the thing that it stands for."
    ),
    r"(function|method)[\w-]*' (object|and)|and '[\w-]*(function|method)'": "A function is used without being called. "
    "Look for missing brackets after its name.",
    r"object is not callable": "Something that is no function is called. Look for round brackets in place of square "
    "ones, or for a variable that hides a function of the same name.",
    r"unhashable type": "A list or a dict is used as a key or put in a set. Only values that cannot change, such as "
    "tuples, can be.",
    r"values to unpack|cannot unpack": "The names on the left of an assignment or a `for` do not match the parts of "
    "the value. Check what one item is, and how many parts a `split` can give.",
    r"does not support item assignment|'tuple' object has no attribute": "A tuple or a string cannot be "
    "changed. Make a "
    "new one, or keep a list while you build it.",
    r"changed size during iteration": "A loop adds to, or removes from, the very collection that it goes through.",
    r"positional argument|unexpected keyword|multiple values for": "A call does not match its function's signature. "
    "Compare the two, argument by argument.",
    r"empty sequence|iterable argument is empty|non-empty (Tensor)?[lL]ist|zero-size array|need at least one array": (
        "A step that needs at least one item gets none on this input. Think of the shortest input that is allowed."
    ),
    r"truth value of an array|Boolean value of Tensor": "A whole array stands where one truth value is needed. `if`, "
    "`and`, `or` and Python's `max` work on single numbers.",
    r"in-?place operation": "A tensor is changed in place, though the gradient or the caller still needs its old "
    "value. `+=` and assigning to a slice both do that.",
    r"does not require grad|does not have a grad_fn": "The result is cut off from the gradient. `.item()`, `float()`, "
    "`.detach()`, `no_grad` and `torch.tensor(...)` each make a value that has forgotten where it came from.",
    r"backward through the graph a second": "A value from an earlier step is part of this step's loss.",
    r"numpy\(\) on Tensor that requires grad": "A tensor that requires gradients cannot go to NumPy as it is.",
    r"before Module.__init__": "A layer is assigned before `super().__init__()` has run.",
    r"[eE]xpected.*(dtype|scalar type)|same dtype|can't be cast|Cannot cast": "A tensor or an array has the wrong "
    "dtype. Indices are long, masks are bool and scores are float, and a new table does not take its "
    "dtype from the data.",
    r"broadcast|must match the|shapes? .*(mismatch|not aligned|cannot be multiplied|is invalid|does not match)|"
    r"size mismatch|mismatch in its core|equal size|cannot reshape|Expected (target|input).*size|"
    r"Dimension out of range|AxisError|too many indices|[eE]xpand|inhomogeneous|with a sequence|mask.*shape": (
        "Two shapes do not fit together. Write the shape of each value on that line, and look for an axis that is "
        "exchanged, lost or extra."
    ),
    r"index -100": "A marker for a position that does not count is used as an index. Replace it or leave it out first.",
    r"^IndexError|out of bounds": "An index goes past the end. Check the first and the last turn of the loop, an input "
    "with no items, and that each index is used on the axis that it counts.",
    r"^KeyError|is not in list": "A key is looked up that is not there. Check what should happen to an "
    "item that was not "
    "seen before, and that the key is of the kind that the table holds.",
    r"^AttributeError": "A value is not of the type that the line takes it for, or an attribute is misspelt or never "
    "set. Print the value's type just before that line.",
    r"^TypeError": "A value is not of the type that the line takes it for. Print the type of each value on that line.",
}


def in_plain_words(remark: str) -> str:
    """`remark` is an exception's text, and then the student's line."""
    message, _, line = remark.rpartition("\n  ") if "\n  " in remark else (remark, "", "")
    if re.search(r": +(if .*: *)?(raise|assert)\b", line):
        return (
            "Your own check rejects an input that the docstring allows. Test its condition on the "
            "limits of what is valid."
        )
    return next((words for pattern, words in _PLAIN_WORDS.items() if re.search(pattern, message)), "")
