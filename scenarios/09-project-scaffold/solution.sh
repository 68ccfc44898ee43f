set -e

# step: Lay out the project
mkdir -p wordcount/src wordcount/data
cp sample.txt wordcount/data/
printf '# wordcount\n\nCounts lines and words. Run make report to write build/report.txt.\n' > wordcount/README.md
echo 'build/' > wordcount/.gitignore

# step: Write the script and the Makefile
cat > wordcount/src/wordcount.py <<'PY'
import sys

with open(sys.argv[1], encoding="utf-8") as file:
    text = file.read()
print("lines:", len(text.splitlines()))
print("words:", len(text.split()))
PY
{
  printf '.PHONY: report clean\n\n'
  printf 'report:\n\tmkdir -p build\n\tpython3 src/wordcount.py data/sample.txt > build/report.txt\n\n'
  printf 'clean:\n\trm -rf build\n'
} > wordcount/Makefile

# step: Make the report
make -C wordcount report
cat wordcount/build/report.txt
