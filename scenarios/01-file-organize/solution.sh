set -e

# step: Look at the pile
ls -A inbox

# step: Move each file into its folder
cd inbox
for file in ./*; do
  case "${file#./}" in
    *.*) folder=$(printf '%s' "${file##*.}" | tr '[:upper:]' '[:lower:]') ;;
    *) folder=other ;;
  esac
  mkdir -p "$folder"
  mv "$file" "$folder/"
done
cd ..
