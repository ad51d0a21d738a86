"""The slips that people make in one expression or one simple statement, each with the mutation that would undo it.

A rule is a pattern, the kind of value that its `A` must be (or "" for any), and what it may become. In a replacement,
`V` is any variable, `I` and `L` any that holds an integer or a list, and `E` any other small expression of the
function. Rules stand under their topic, which is all that a student is told. The likeliest and fewest come first.
"""

Rule = tuple[str, str, list[str]]
_DEEP_COPY = "__import__('copy').deepcopy(A)"

AXIS = "an axis or a shape"
CALL = "a function, or what is passed to it"
CONDITION = "a condition"
CONSTANT = "a constant or a starting value"
COPY = "two names that share one list or array"
FLOW = "when a loop or the function is left"
FORMULA = "an operator or a term of a formula"
INDEX = "an index, a bound or a count"
KIND = "the form or the type of a value"
MISSING = "a step that is missing"
NAME = "one name standing where another is meant"
NEEDLESS = "a statement that does harm"
ORDER = "the order of some items, indices or arguments"
PLACE = "where a statement stands, or how far it is indented"
SPECIAL_CASE = "a special case"
STORING = "how a value is kept or handed on"

FIRST: dict[str, list[Rule]] = {
    FORMULA: [
        ("A + B", "", ["A", "B", "B + A"]),
        ("A - B", "", ["A", "B - A"]),
        ("A * B", "", ["A", "B"]),
        ("A / B", "", ["A", "B / A"]),
        ("A / B + C", "", ["A / (B + C)"]),
        ("A / B * C", "", ["A / (B * C)"]),
        ("A * B + C", "", ["A * (B + C)"]),
        ("A - B + C", "", ["A - (B + C)"]),
        ("A + B / C", "", ["(A + B) / C"]),
        ("A + B * C", "", ["(A + B) * C"]),
        ("A - B * C", "", ["(A - B) * C"]),
        ("A - B / C", "", ["(A - B) / C"]),
        ("-A", "", ["A"]),
        ("len(A)", "array", ["A.sum()"]),
    ],
    SPECIAL_CASE: [
        ("A / B", "", ["A / B if B else 0.0", "A / max(B, 1)"]),
        ("A.get(B) or C", "", ["A.get(B, C)"]),
        ("A[B]", "dict", ["A.get(B, 0)", "A.get(B)"]),
        ("A.mean()", "", ["A.mean() if len(A) else 0.0", "A.sum() / max(len(A), 1)"]),
        ("np.mean(A)", "", ["np.mean(A) if len(A) else 0.0"]),
        ("torch.stack(A).sum()", "", ["sum(A)"]),
    ],
    AXIS: [
        ("A @ B", "", ["B @ A", "A @ B.T", "A.T @ B"]),
        ("A[B][C]", "", ["A[C][B]"]),
        ("A[B]", "array", ["A[:, B]"]),
        ("A[:, B]", "", ["A[B]"]),
        ("A.T", "", ["A"]),
    ],
    COPY: [
        ("[A] * B", "", ["[A for _ in range(B)]", f"[{_DEEP_COPY} for _ in range(B)]"]),
        ("[A for B in C]", "other", [f"[{_DEEP_COPY} for B in C]"]),
        ("dict.fromkeys(A, B)", "", ["{_: B for _ in A}"]),
        ("A += B", "", ["A = A + B"]),
        ("A -= B", "", ["A = A - B"]),
        ("A *= B", "", ["A = A * B"]),
        ("A /= B", "", ["A = A / B"]),
    ],
    CONDITION: [
        ("~A", "", ["A"]),
        ("not A", "", ["A", "A is None"]),
        ("A > B", "tuple", ["A[1] > B[1]", "A[0] > B[0]"]),
        ("A < B", "tuple", ["A[1] < B[1]", "A[0] < B[0]"]),
        ("A >= B", "tuple", ["A[1] >= B[1]"]),
        ("A <= B", "tuple", ["A[1] <= B[1]"]),
        ("A < B or C > D", "", ["A <= B or C >= D"]),
        ("A < B or C < D", "", ["A <= B or C <= D"]),
        ("A <= B and C <= D", "", ["A < B and C < D"]),
        ("A <= B and C >= D", "", ["A < B and C > D"]),
        ("A in B", "", ["B in A"]),
        ("A == B or C", "", ["A in (B, C)"]),
        ("A or B and C", "", ["(A or B) and C"]),
        ("A and B or C", "", ["A and (B or C)"]),
        ("A == ()", "", ["not A"]),
        ("A == []", "", ["not A"]),
        ("A == None", "", ["not A"]),
        ("A if B else C", "", ["A", "C", "C if B else A"]),
    ],
    INDEX: [
        ("A[B]", "", ["A"]),
        ("A[:B]", "", ["A[B:]", "A[1:B]"]),
        ("A[B:]", "", ["A[:B]", "A[B]", "A[B:-1]"]),
        ("A[B:C]", "", ["A[B:]", "A[:C]"]),
        ("range(A)", "", ["range(1, A)", "range(A - 1, -1, -1)"]),
        ("range(A, B)", "", ["range(A, B, -1)", "range(B)"]),
        ("enumerate(A)", "", ["enumerate(A, 1)", "range(len(A))"]),
        ("range(len(A))", "", ["A"]),
    ],
    CALL: [
        ("A.split(B)", "", ["A.split(B, 1)"]),
        ("A.split(B)[1] == C.split(D)[1]", "", ["A.split(B, 1)[1] == C.split(D, 1)[1]"]),
        ("A.replace(B, C)", "", ["A.replace(B, C, 1)"]),
        ("set(A)", "", ["dict.fromkeys(A)"]),
        ("A.reverse()", "", ["A[::-1]"]),
        ("A;", "", ["A();"]),
    ],
    CONSTANT: [("()", "", ["[]"]), ("[]", "", ["()", "0"]), ("None", "", ["0", "[]", "False"])],
    STORING: [
        ("A += B", "", ["A = B", "A += [B]", "A += (B,)", "A.append(B);"]),
        ("A[B] += C", "array", ["np.add.at(A, B, C);"]),
        ("A = B", "", ["A += B", "B;"]),
        ("A == B;", "", ["A = B"]),
        ("A + B;", "", ["A = A + B"]),
        ("A;", "", ["return A", "raise A", "yield from A;"]),
        ("print(A);", "", ["return A"]),
        ("sorted(A);", "", ["A = sorted(A)"]),
        ("A.sort();", "", ["A = sorted(A)"]),
        ("A.reverse();", "", ["A = A[::-1]"]),
        ("return print(A)", "", ["return A"]),
    ],
    FLOW: [
        ("return A", "", ["raise A", "break", "continue"]),
        ("return", "", ["continue", "break", "return V"]),
        ("break", "", ["continue", "return V"]),
        ("continue", "", ["break"]),
        ("pass", "", ["continue", "break"]),
    ],
}

SECOND: dict[str, list[Rule]] = {
    INDEX: [("A", "int", ["A + 1", "A - 1"])],
    AXIS: [("A", "array", ["A.T"])],
    FORMULA: [("A", "array", ["-A"]), ("A", "float", ["-A"])],
    COPY: [("A = B", "", ["A = B.clone()", "A = B.copy()", "A = B[:]"])],
    ORDER: [("A", "list", ["A[::-1]", "sorted(A)"])],
    KIND: [("A = B", "array", ["A = nn.Parameter(B)", "A = torch.nn.Parameter(B)"])],
    STORING: [("A;", "", ["V = A"]), ("return A", "", ["return V"])],
}

THIRD: dict[str, list[Rule]] = {
    INDEX: [
        ("A", "int", ["0", "1", "-1", "len(L)", "len(L) - 1"]),
        ("A", "str", ["A[2:]", "A[0]"]),
        ("A", "tuple", ["A[1]"]),
        ("A", "list", ["A[1:]", "A[:-1]", "A[0]", "A[-1]", "A[I]", "A[:I]"]),
        ("A", "array", ["A[0]", "A[-1]", "A[I]", "A[:I]", "A[1:]", "A[:-1]"]),
    ],
    KIND: [
        ("A", "int", ["L[A]"]),
        ("A", "float", ["int(A)"]),
        ("A", "str", ["A.lower()"]),
        ("A", "tuple", ["list(A)", "[A]", "(A,)"]),
        ("A", "list", ["len(A)", "range(len(A))", "set(A)", "enumerate(A)", "[L[_] for _ in A]"]),
        ("A", "dict", ["A.items()", "A.values()"]),
        ("A", "other", ["list(A)", "A()"]),
        ("A", "array", ["A.float()", "A.long()", "A.bool()", "A.item()", "A.tolist()"]),
    ],
    AXIS: [("A", "array", ["A[:, None]", "A[None, :]"])],
    CONDITION: [("A", "array", ["~A"])],
    COPY: [("A", "list", ["A[:]"]), ("A", "array", ["A.clone()", "A.copy()"])],
    FORMULA: [
        ("A", "array", ["A.sum()", "A.mean()", "A.exp()", "A.log()", "np.exp(A)", "np.log(A)"]),
        ("A = B", "", ["A = B + E"]),
        ("return A", "", ["return A + E", "return A / I"]),
    ],
    SPECIAL_CASE: [
        ("A", "array", ["A.nan_to_num()"]),
        ("return A", "", ["return len(V)", "return 0", "return []", "return A if V else 0.0"]),
    ],
}

# Names that are mistaken for each other.
SLIPS = [
    ["max", "min"],
    ["argmax", "argmin"],
    ["argmax", "max"],
    ["sum", "mean"],
    ["any", "all"],
    ["zeros", "ones"],
    ["tensor", "stack", "cat"],
    ["zeros_like", "ones_like"],
    ["log", "exp", "log2"],
    ["softmax", "log_softmax"],
    ["append", "extend", "add"],
    ["startswith", "endswith"],
    ["lstrip", "removeprefix"],
    ["strip", "removeprefix"],
    ["keys", "values", "items"],
    ["remove", "pop"],
    ["sort", "sorted"],
    ["sorted", "reversed", "list", "set", "tuple"],
    ["int", "float", "round", "long"],
    ["lower", "upper"],
    ["isupper", "islower", "istitle"],
    ["split", "rsplit"],
    ["partition", "rpartition"],
    ["train", "eval"],
    ["len", "sum"],
]
# The same, where the exchange is another idea and no slip.
IDEAS = [["max", "sum", "logsumexp", "amax"]]
# Options that are left at their default by mistake.
OPTIONS = {
    "reverse=True": ["sort", "sorted"],
    "key=lambda item: item[1]": ["sort", "sorted", "max", "min"],
    "key=len": ["sort", "sorted", "max", "min"],
    "batch_first=True": ["pad_sequence", "LSTM", "GRU", "MultiheadAttention", "TransformerEncoderLayer"],
    "dropout=0.0": ["TransformerEncoderLayer"],
    "keepdims=True": ["sum", "mean", "max", "amax", "logsumexp"],
    "axis=0": ["sum", "mean", "max", "argmax", "logsumexp"],
    "axis=-1": ["sum", "mean", "max", "argmax", "logsumexp"],
    "dtype=int": ["zeros", "full", "empty", "array", "tensor"],
    "dtype=float": ["zeros", "full", "empty", "array", "tensor"],
    "dtype=bool": ["zeros", "ones"],
}
