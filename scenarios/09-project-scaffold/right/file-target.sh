# A Makefile with a file target, and more patterns to ignore.
set -e
bash "$LAB_SCENARIO/solution.sh"
cd wordcount
echo '__pycache__/' >> .gitignore
printf 'report: build/report.txt\nbuild/report.txt: data/sample.txt\n\t@mkdir -p $(@D)\n\tpython3 src/wordcount.py $< | tee $@\nclean:\n\t$(RM) -r build\n' > Makefile
