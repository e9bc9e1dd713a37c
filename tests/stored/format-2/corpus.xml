<corpus source="corpus" labels="model-labelled">
  <document id="sample.d0">
    <sentence id="sample.d0.s0" text="MDM2 binds the transactivation domain of p53 and marks it for degradation.">
      <entity id="sample.d0.s0.e0" charOffset="0-3" type="protein" text="MDM2"/>
      <entity id="sample.d0.s0.e1" charOffset="41-43" type="protein" text="p53"/>
      <interaction id="sample.d0.s0.i0" e1="sample.d0.s0.e0" e2="sample.d0.s0.e1"/>
    </sentence>
    <sentence id="sample.d0.s1" text="After irradiation, ATM phosphorylates p53 and CHK2 within minutes.">
      <entity id="sample.d0.s1.e0" charOffset="19-21" type="protein" text="ATM"/>
      <entity id="sample.d0.s1.e1" charOffset="38-40" type="protein" text="p53"/>
      <entity id="sample.d0.s1.e2" charOffset="46-49" type="protein" text="CHK2"/>
      <interaction id="sample.d0.s1.i0" e1="sample.d0.s1.e0" e2="sample.d0.s1.e1"/>
      <interaction id="sample.d0.s1.i1" e1="sample.d0.s1.e0" e2="sample.d0.s1.e2"/>
    </sentence>
    <sentence id="sample.d0.s2" text="Levels of p21 and BAX were measured in the same extracts, with actin as a loading control.">
      <entity id="sample.d0.s2.e0" charOffset="10-12" type="protein" text="p21"/>
      <entity id="sample.d0.s2.e1" charOffset="18-20" type="protein" text="BAX"/>
      <entity id="sample.d0.s2.e2" charOffset="63-67" type="protein" text="actin"/>
    </sentence>
  </document>
  <document id="sample.d1">
    <sentence id="sample.d1.s0" text="Grb2 associates with SOS1 through its two SH3 domains.">
      <entity id="sample.d1.s0.e0" charOffset="0-3" type="protein" text="Grb2"/>
      <entity id="sample.d1.s0.e1" charOffset="21-24" type="protein" text="SOS1"/>
      <interaction id="sample.d1.s0.i0" e1="sample.d1.s0.e0" e2="sample.d1.s0.e1"/>
    </sentence>
    <sentence id="sample.d1.s1" text="Stimulation with EGF recruits Grb2 to the phosphorylated EGF receptor.">
      <entity id="sample.d1.s1.e0" charOffset="17-19" type="protein" text="EGF"/>
      <entity id="sample.d1.s1.e1" charOffset="30-33" type="protein" text="Grb2"/>
      <entity id="sample.d1.s1.e2" charOffset="57-68" type="protein" text="EGF receptor"/>
      <entity id="sample.d1.s1.e3" charOffset="57-59" type="protein" text="EGF"/>
      <interaction id="sample.d1.s1.i0" e1="sample.d1.s1.e1" e2="sample.d1.s1.e2"/>
    </sentence>
    <sentence id="sample.d1.s2" text="Neither Shc nor Gab1 was detected in the nuclear fraction.">
      <entity id="sample.d1.s2.e0" charOffset="8-10" type="protein" text="Shc"/>
      <entity id="sample.d1.s2.e1" charOffset="16-19" type="protein" text="Gab1"/>
    </sentence>
  </document>
  <document id="sample.d2">
    <sentence id="sample.d2.s0" text="Cyclin D1 forms an active complex with CDK4 early in the G1 phase.">
      <entity id="sample.d2.s0.e0" charOffset="0-8" type="protein" text="Cyclin D1"/>
      <entity id="sample.d2.s0.e1" charOffset="39-42" type="protein" text="CDK4"/>
      <interaction id="sample.d2.s0.i0" e1="sample.d2.s0.e0" e2="sample.d2.s0.e1"/>
    </sentence>
    <sentence id="sample.d2.s1" text="The inhibitor p16 binds CDK4 and CDK6, but not CDK2.">
      <entity id="sample.d2.s1.e0" charOffset="14-16" type="protein" text="p16"/>
      <entity id="sample.d2.s1.e1" charOffset="24-27" type="protein" text="CDK4"/>
      <entity id="sample.d2.s1.e2" charOffset="33-36" type="protein" text="CDK6"/>
      <entity id="sample.d2.s1.e3" charOffset="47-50" type="protein" text="CDK2"/>
      <interaction id="sample.d2.s1.i0" e1="sample.d2.s1.e0" e2="sample.d2.s1.e1"/>
      <interaction id="sample.d2.s1.i1" e1="sample.d2.s1.e0" e2="sample.d2.s1.e2"/>
    </sentence>
    <sentence id="sample.d2.s2" text="Cells lacking cyclin E expressed normal amounts of cyclin A and p27.">
      <entity id="sample.d2.s2.e0" charOffset="14-21" type="protein" text="cyclin E"/>
      <entity id="sample.d2.s2.e1" charOffset="51-58" type="protein" text="cyclin A"/>
      <entity id="sample.d2.s2.e2" charOffset="64-66" type="protein" text="p27"/>
    </sentence>
  </document>
  <document id="sample.d3">
    <sentence id="sample.d3.s0" text="A yeast two-hybrid screen identified BARD1 as a partner of BRCA1.">
      <entity id="sample.d3.s0.e0" charOffset="37-41" type="protein" text="BARD1"/>
      <entity id="sample.d3.s0.e1" charOffset="59-63" type="protein" text="BRCA1"/>
      <interaction id="sample.d3.s0.i0" e1="sample.d3.s0.e0" e2="sample.d3.s0.e1"/>
    </sentence>
    <sentence id="sample.d3.s1" text="Mutations in BRCA1, BRCA2 and PALB2 were found in eleven of the families.">
      <entity id="sample.d3.s1.e0" charOffset="13-17" type="protein" text="BRCA1"/>
      <entity id="sample.d3.s1.e1" charOffset="20-24" type="protein" text="BRCA2"/>
      <entity id="sample.d3.s1.e2" charOffset="30-34" type="protein" text="PALB2"/>
    </sentence>
    <sentence id="sample.d3.s2" text="PALB2 bridges the two proteins by contacting BRCA1 at one end and BRCA2 at the other.">
      <entity id="sample.d3.s2.e0" charOffset="0-4" type="protein" text="PALB2"/>
      <entity id="sample.d3.s2.e1" charOffset="45-49" type="protein" text="BRCA1"/>
      <entity id="sample.d3.s2.e2" charOffset="66-70" type="protein" text="BRCA2"/>
      <interaction id="sample.d3.s2.i0" e1="sample.d3.s2.e0" e2="sample.d3.s2.e1"/>
      <interaction id="sample.d3.s2.i1" e1="sample.d3.s2.e0" e2="sample.d3.s2.e2"/>
    </sentence>
  </document>
  <document id="sample.d4">
    <sentence id="sample.d4.s0" text="Bcl-2 sequesters BIM at the outer mitochondrial membrane.">
      <entity id="sample.d4.s0.e0" charOffset="0-4" type="protein" text="Bcl-2"/>
      <entity id="sample.d4.s0.e1" charOffset="17-19" type="protein" text="BIM"/>
      <interaction id="sample.d4.s0.i0" e1="sample.d4.s0.e0" e2="sample.d4.s0.e1"/>
    </sentence>
    <sentence id="sample.d4.s1" text="We could not detect any binding of BAD to MCL1, although NOXA bound MCL1 tightly.">
      <entity id="sample.d4.s1.e0" charOffset="35-37" type="protein" text="BAD"/>
      <entity id="sample.d4.s1.e1" charOffset="42-45" type="protein" text="MCL1"/>
      <entity id="sample.d4.s1.e2" charOffset="57-60" type="protein" text="NOXA"/>
      <entity id="sample.d4.s1.e3" charOffset="68-71" type="protein" text="MCL1"/>
      <interaction id="sample.d4.s1.i0" e1="sample.d4.s1.e2" e2="sample.d4.s1.e3"/>
    </sentence>
    <sentence id="sample.d4.s2" text="Expression of Bcl-xL rose in resistant clones, whereas that of survivin did not change.">
      <entity id="sample.d4.s2.e0" charOffset="14-19" type="protein" text="Bcl-xL"/>
      <entity id="sample.d4.s2.e1" charOffset="63-70" type="protein" text="survivin"/>
    </sentence>
  </document>
  <document id="sample.d5">
    <sentence id="sample.d5.s0" text="The interaction between beta-catenin and E-cadherin is weakened by tyrosine phosphorylation.">
      <entity id="sample.d5.s0.e0" charOffset="24-35" type="protein" text="beta-catenin"/>
      <entity id="sample.d5.s0.e1" charOffset="41-50" type="protein" text="E-cadherin"/>
      <interaction id="sample.d5.s0.i0" e1="sample.d5.s0.e0" e2="sample.d5.s0.e1"/>
    </sentence>
    <sentence id="sample.d5.s1" text="Axin serves as a scaffold that holds GSK3 next to beta-catenin.">
      <entity id="sample.d5.s1.e0" charOffset="0-3" type="protein" text="Axin"/>
      <entity id="sample.d5.s1.e1" charOffset="37-40" type="protein" text="GSK3"/>
      <entity id="sample.d5.s1.e2" charOffset="50-61" type="protein" text="beta-catenin"/>
      <interaction id="sample.d5.s1.i0" e1="sample.d5.s1.e0" e2="sample.d5.s1.e1"/>
      <interaction id="sample.d5.s1.i1" e1="sample.d5.s1.e0" e2="sample.d5.s1.e2"/>
    </sentence>
    <sentence id="sample.d5.s2" text="Sections were stained for vimentin, E-cadherin and Ki-67.">
      <entity id="sample.d5.s2.e0" charOffset="26-33" type="protein" text="vimentin"/>
      <entity id="sample.d5.s2.e1" charOffset="36-45" type="protein" text="E-cadherin"/>
      <entity id="sample.d5.s2.e2" charOffset="51-55" type="protein" text="Ki-67"/>
    </sentence>
  </document>
  </corpus>
