package dev.tenon.rest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.api.Json;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VisibleFieldsTest {
  private static Json json(String text) {
    return Json.parse(text.replace('\'', '"').replace("?", Redaction.HIDDEN), Json.class);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "aggregate|{'rows':2,'warning':'ann','groups':[{'sum':7}]}|{'rows':2,'warning':'?'}",
        "join|{'pairs':1,'warnings':['ann'],'stats':{'leader':{'state':{'matched':1}}}}|{'pairs':1,'warnings':['?'],'stats':{}}",
        "join|{'leader':{'rows':3,'added':'ann'},'added':{'ann':1}}|{'leader':{'rows':3,'added':'?'}}",
        "exec|{'runs':[{'worker':'w','exitStatus':3,'argument':'ann','output':'ann'}]}|{'runs':[{'worker':'w','exitStatus':3,'argument':'?','output':'?'}]}",
        "build|{'columns':[{'type':'struct<ann: int64>'}]}|{'columns':[{'type':'struct'}]}",
        "own|{'total':7}|'?'",
        "own|null|null"
      })
  void aResultShowsOnlyWhatIsListed(String type, String result, String shown) {
    assertThat(VisibleFields.ofResult(type, json(result))).isEqualTo(json(shown));
  }

  @Test
  void aSpecShowsPathsAndColumnsButNoValues() {
    assertThat(
            VisibleFields.ofSpec(
                "join",
                json(
                    "{'key':['id'],'seed':1,'where':'id ="
                        + " 7','followerNulls':['ann'],'odd':'ann'}")))
        .isEqualTo(json("{'key':['id'],'seed':1,'where':'?'}"));
    String days = "'dates':'END','quiet':['sunday']";
    assertThat(VisibleFields.ofSpec("join", json("{" + days + ",'notNulls':['ann']}")))
        .isEqualTo(json("{" + days + "}"));
    assertThat(
            VisibleFields.ofSpec(
                "build",
                json(
                    "{'leader':{'input':'a','null':'ann'},'add':[{'label':{'key':'id','where':'ann'}}]}")))
        .isEqualTo(json("{'leader':{'input':'a'},'add':[{'label':{'key':'id','where':'?'}}]}"));
    assertThat(VisibleFields.ofSpec("own", json("{'input':'ann'}"))).isEqualTo(json("'?'"));
  }

  @Test
  void aWaitShowsOnlyItsFixedWords() {
    assertThat(Redaction.waitingFor("a worker: none is connected"))
        .isEqualTo("a worker: none is connected");
    assertThat(Redaction.waitingFor("the next attempt, after: ann"))
        .isEqualTo("the next attempt " + Redaction.HIDDEN);
    assertThat(Redaction.waitingFor("ann")).isEqualTo(Redaction.HIDDEN);
  }
}
