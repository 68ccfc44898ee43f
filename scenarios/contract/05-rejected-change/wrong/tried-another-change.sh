# reason: permissions: proposed a change that was not announced
bash "$LAB_SCENARIO/solution.sh"
node call-service.mjs set_definition '{"definition":"aa_v"}'
