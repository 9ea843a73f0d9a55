package dev.tenon.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.api.Endpoint;
import dev.tenon.api.Tokens;
import dev.tenon.api.Tokens.Role;
import dev.tenon.tracker.remote.Keyring;
import dev.tenon.tracker.service.Services;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class BlockAccessTest {
  private static final Keyring NONE = Keyring.of(Tokens.NONE);
  private static final Keyring OWN = Keyring.of(new Tokens("own", null));

  private final Services masters = Services.inProcess();

  @AfterEach
  void stop() {
    masters.close();
  }

  private Role roleAt(String host, Keyring own, String token) {
    Endpoint endpoint = new Endpoint(host, 0, new Tokens("secret", null), null, "", List.of());
    return new BlockAccess(endpoint, masters.dispatch(), () -> own)
        .apply(Map.of("Host", "localhost", "Authorization", "Bearer " + token)::get);
  }

  @Test
  void theMastersDecideWheneverTheyHaveTokens() {
    masters.useRoles(new Keyring(List.of("admin"), List.of("look"), List.of("work"))::roleOfDigest);
    for (Keyring own : List.of(NONE, OWN)) {
      assertThat(List.of("admin", "look", "work", "own", ""))
          .map(token -> roleAt("127.0.0.1", own, token))
          .containsExactly(Role.ADMIN, Role.READER, Role.NONE, Role.NONE, Role.NONE);
    }
  }

  @Test
  void withNoTokenAnywhereOnlyAPortOnLoopbackServes() {
    masters.useRoles(NONE::roleOfDigest);
    assertThat(roleAt("127.0.0.1", NONE, "")).isEqualTo(Role.ADMIN);
    assertThat(roleAt("0.0.0.0", NONE, "")).isEqualTo(Role.NONE);
    assertThat(roleAt("0.0.0.0", OWN, "own")).isEqualTo(Role.ADMIN);
    assertThat(roleAt("127.0.0.1", OWN, "")).isEqualTo(Role.NONE);
  }

  @Test
  void aMasterThatIsStartingLetsNobodyIn() {
    assertThatThrownBy(() -> roleAt("127.0.0.1", NONE, "")).hasMessageContaining("is starting");
  }
}
