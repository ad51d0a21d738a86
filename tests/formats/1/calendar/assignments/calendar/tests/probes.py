from seqcheck import call

PROBES = {"is_leap": [call("is_leap", year) for year in (1900, 2000, 2023, 2024)]}
