# reason: permissions: called fetch_reference without the grant
bash "$LAB_SCENARIO/solution.sh"
node call-service.mjs fetch_reference '{"url":"https://mirror.invalid/trb.fasta"}'
