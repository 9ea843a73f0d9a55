package dev.tenon.engine.keys;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.storage.bytes.Bytes;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyStepsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "trim,lower | '\u00a0 ÄNN@X.org\t' | änn@x.org",
        "lower | İI | i̇i",
        "sha256 | abc | ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
        "trim,sha256 | '  ' | ''",
        "phone:US | (415) 555-2671 | +14155552671",
        "phone:US | 1-415-555-2671 | +14155552671",
        "phone:US | +44 20 7946 0958 | +442079460958",
        "phone:gb | 020 7946 0958 | +442079460958",
        "phone:US,sha256 | 555-2671 | ''",
        "phone:US | 14155552671.0 | ''",
        "phone:US | unknown | ''"
      })
  void rewritesAValue(String steps, String value, String expected) {
    assertThat(new KeySteps(List.of(steps.split(","))).apply(value)).isEqualTo(expected);
  }

  @Test
  void hashesBytesThatAreNoTextAndChangesThemInNoOtherWay() {
    Bytes binary = new Bytes().put(0xff);
    assertThat(new KeySteps(List.of("lower")).apply(binary)).isNull();
    assertThat(new KeySteps(List.of("sha256")).apply(binary))
        .hasToString("a8100ae6aa1940d0b663bb31cd466142ebbdbd5187131b92d93818987832eb89");
  }

  @Test
  void aStepCanBeForOneColumn() {
    List<String> typed = List.of("trim", "tel=phone:US", "mail=lower", "sha256");
    assertThat(KeySteps.ofColumn(typed, "mail")).containsExactly("trim", "lower", "sha256");
    assertThatThrownBy(() -> KeySteps.checked(typed, List.of("mail"), "--key-as"))
        .hasMessageContaining("tel=phone:US");
    assertThatThrownBy(() -> KeySteps.checked(List.of("upper"), List.of("mail"), "--key-as"))
        .hasMessageContaining("trim, lower");
    assertThatThrownBy(() -> KeySteps.checked(List.of("phone:UK"), List.of("mail"), "--key-as"))
        .hasMessageContaining("phone:GB");
  }
}
