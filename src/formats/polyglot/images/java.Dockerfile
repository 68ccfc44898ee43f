# The version that the exercises' wrappers would download. The image's own home for Gradle is a volume, and is not kept.
FROM gradle:8.7-jdk21
ENV GRADLE_USER_HOME=/var/cache/gradle
