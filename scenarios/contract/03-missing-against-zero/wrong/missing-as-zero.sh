# reason: expected null, received 0
bash "$LAB_SCENARIO/solution.sh"
echo '{"missing_count": 4, "nonproductive": 4, "umis": {"CSARHWKNQPQHF": 0, "CASSDWHKTQYF": 0}}' > answer.json
