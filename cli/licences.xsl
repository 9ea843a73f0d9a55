<?xml version="1.0" encoding="UTF-8"?>
<!-- Turns the SBOM into a list for people, so that the two cannot differ. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns:b="http://cyclonedx.org/schema/bom/1.6">
  <xsl:output method="text" encoding="UTF-8"/>
  <xsl:template match="/b:bom">
    <xsl:text>The libraries in lib/, each with the licences that its makers declare.&#10;&#10;</xsl:text>
    <xsl:for-each select="b:components/b:component[b:group != 'dev.tenon']">
      <xsl:sort select="b:purl"/>
      <xsl:value-of select="concat(b:group, ':', b:name, ':', b:version, '  ')"/>
      <xsl:for-each select="b:licenses/b:license/b:id | b:licenses/b:license/b:name | b:licenses/b:expression">
        <xsl:if test="position() > 1">; </xsl:if>
        <xsl:value-of select="."/>
      </xsl:for-each>
      <xsl:text>&#10;</xsl:text>
    </xsl:for-each>
  </xsl:template>
</xsl:stylesheet>
