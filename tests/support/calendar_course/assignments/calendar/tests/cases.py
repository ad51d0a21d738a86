from seqcheck import case

CASES = {"is_leap": [[case(2024), case(2023)], [case(1900), case(2000)]]}
