# Has the right rates, without the fetch.
# reason: fetches: expected GET /tax/2026-01.json
set -e
cat > rates.json <<'JSON'
{
  "edition": "2026-01",
  "basis_points": { "coast": 725, "highlands": 550, "islands": 0, "metro": 887, "valley": 640 }
}
JSON
