set -e

# step: Compare versions with semver
cat > report.cjs <<'END'
const semver = require('semver')
const releases = require('./releases.json')

for (const version of semver.sort(releases.filter((each) => semver.gt(each, '1.9.0')))) console.log(version)
END

# step: Run it
node report.cjs
