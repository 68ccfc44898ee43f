# The version that the exercises' wrappers would download. The image's own home for Gradle is a volume, and is not kept.
FROM gradle:8.7-jdk21
ENV GRADLE_USER_HOME=/var/cache/gradle
# SSL_CERT_FILE is set when the user has certificates of their own, and Java does not read it.
RUN [ -z "$SSL_CERT_FILE" ] || printf '%s\n' \
      'var path = new File(System.getProperty("java.home"), "lib/security/cacerts");' \
      'var store = java.security.KeyStore.getInstance(path, "changeit".toCharArray());' \
      'var bundle = new FileInputStream(System.getenv("SSL_CERT_FILE"));' \
      'var certificates = java.security.cert.CertificateFactory.getInstance("X.509").generateCertificates(bundle);' \
      'for (var each : certificates) store.setCertificateEntry("own-" + store.size(), each);' \
      'try (var out = new FileOutputStream(path)) { store.store(out, "changeit".toCharArray()); }' \
      '/exit' | jshell --execution local -s -
